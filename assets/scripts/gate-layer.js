// Draws gates over the four maps, and turns the pointer and the keyboard into sketches for the server.
{
  const flowviz = window.flowviz;
  const { svg } = flowviz;
  const OVERHANG = 6; // pixels past the plot's edge, where a gate takes in the events piled on it
  const NEAR = 7;
  const layers = new Map();
  let gates = [];
  let sketchesSent = 0;
  let draft = null; // what is being drawn or dragged: {layer, tool, points, along, id, open}

  const axesOf = (layer) => flowviz.plotly.axes(layer.graph);
  const toPixels = (layer, points) => points.map((p) => axesOf(layer).map((a, i) => a.toPixel(p[i])));
  const toScales = (layer, points) => points.map((p) => axesOf(layer).map((a, i) => a.toPosition(p[i])));
  const boxOf = (layer) => [0, 1].map((end) => axesOf(layer).map((axis) => axis.start + end * axis.length));
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const pathOf = (lines) => lines.map((line) => `M${line.join("L")}`).join("");
  const isSelected = (gate) => gate.labels.some(({ population }) => population === flowviz.get("gating", "selected"));

  function pointer(layer, { clientX, clientY }) {
    const { x, y } = layer.node.getBoundingClientRect();
    const [low, high] = boxOf(layer);
    return [clientX - x, clientY - y].map((at, i) => Math.min(Math.max(at, low[i] - OVERHANG), high[i] + OVERHANG));
  }

  function render(layer) {
    if (!gates.length && !draft) return layer.node.replaceChildren();
    const box = boxOf(layer);
    const [[left, top], [right, bottom]] = box;
    const [x, y, width, height] = [left - 1, top - 1, right - left + 2, bottom - top + 2];
    const clipped = svg("svg", { x, y, width, height, viewBox: `${x} ${y} ${width} ${height}` });
    const parts = [clipped];
    for (const gate of gates) {
      if (draft?.layer === layer && draft.id === gate.id) continue;
      const d = pathOf(gate.lines.map((line) => toPixels(layer, line)));
      const points = toPixels(layer, gate.handles);
      const kind = `gate ${gate.tool ?? ""} ${isSelected(gate) ? "selected" : ""}`;
      const outline = svg("g", { class: kind }, svg("path", { d, class: "grip" }), svg("path", { d }));
      const labels = gate.labels.map((label) => labelNode(label, box, gate.tool));
      const moved = (to, from) => points.map((point) => point.map((at, i) => at + to[i] - from[i]));
      [outline, ...labels].forEach((node, i) => {
        const { population } = gate.labels[Math.max(i - 1, 0)] ?? {};
        node.onpointerdown = (event) => grab(layer, gate, population, event, moved, population);
      });
      clipped.append(outline);
      parts.push(...labels);
      if (!isSelected(gate) || !gate.tool) continue;
      for (const { at, drag, adds, removed } of flowviz.gateShapes[gate.tool].handles(points, box, gate.along)) {
        const handle = svg("circle", { cx: at[0], cy: at[1], r: adds ? 2.5 : 4, class: "handle" });
        handle.onpointerdown = (event) => grab(layer, gate, flowviz.get("gating", "selected"), event, drag, removed);
        if (at.every((value, i) => value >= box[0][i] - 2 * OVERHANG && value <= box[1][i] + 2 * OVERHANG)) {
          parts.push(handle);
        }
      }
    }
    if (draft?.layer === layer) {
      const lines = draft.open ? [draft.points] : flowviz.gateShapes[draft.tool].lines(draft.points, box, draft.along);
      clipped.append(svg("g", { class: "gate selected" }, svg("path", { d: pathOf(lines) })));
      if (draft.open) parts.push(svg("circle", { cx: draft.points[0][0], cy: draft.points[0][1], r: 4, class: "handle" }));
    }
    layer.node.replaceChildren(...parts);
  }

  function labelNode({ name, percent, x, y, across, up }, [[left, top], [right, bottom]], tool) {
    const [at, base] = [left + x * (right - left), bottom - y * (bottom - top) + (up ? 10 : -14)];
    const anchor = ["start", "middle", "end"][2 * across];
    const lines = [name, percent].map((text, row) => svg("tspan", { x: at, y: base + 12 * row }, text));
    return svg("text", { "text-anchor": anchor, class: `gate-label ${tool}` }, ...lines);
  }

  const renderAll = () => layers.forEach((layer, id) => (layer.holder.isConnected ? render(layer) : layers.delete(id)));

  function select(gating) {
    flowviz.set("gating", gating);
    flowviz.set("maps", { lower: "populations" });
  }

  // Follows one press: `shaped` gets the pointer and where it started, and gives the draft's points.
  function follow(layer, event, start, shaped, done) {
    const from = pointer(layer, event);
    let dragged = false;
    event.stopPropagation();
    layer.node.setPointerCapture(event.pointerId);
    layer.node.onpointermove = (move) => {
      dragged ||= distance(pointer(layer, move), from) > 3;
      if (!dragged || !start.tool) return;
      const to = pointer(layer, move);
      const along = Number(Math.abs(to[1] - from[1]) > Math.abs(to[0] - from[0])); // unless the gate has its own
      draft = { along, ...start, layer, points: shaped(to, from) };
      render(layer);
    };
    layer.node.onlostpointercapture = () => {
      layer.node.onpointermove = layer.node.onlostpointercapture = null;
      done(dragged && draft !== null, from);
    };
  }

  // A second click opens a population, or removes a polygon's corner. The first click redraws the
  // layer, so the browser's own double click would never arrive.
  let lastClick = {};
  function grab(layer, gate, population, event, shaped, onSecondClick) {
    follow(layer, event, gate, shaped, (dragged, at) => {
      const again = !dragged && event.timeStamp - lastClick.time < 450 && distance(at, lastClick.at) < NEAR;
      lastClick = dragged || again ? {} : { time: event.timeStamp, at };
      if (dragged) send(layer, gate, draft.points);
      else if (again && Array.isArray(onSecondClick)) send(layer, gate, onSecondClick);
      else if (again && onSecondClick) flowviz.set("focus", { population: onSecondClick, mode: null });
      select({ selected: population });
      layer.holder.focus({ preventScroll: true });
    });
  }

  async function send(layer, { id, tool, along }, points) {
    const sketch = { tool, along, points: toScales(layer, points) };
    sketchesSent += 1;
    const accepted = await (id ? flowviz.run("reshape-gate", { id, sketch }, true) : flowviz.run("draw-gate", sketch));
    sketchesSent -= 1;
    if (accepted && !id && tool !== "quadrant") flowviz.offerRename();
    flowviz.repaint("outline-gates"); // which clears the draft, whatever came of it
  }

  function press(layer, event) {
    const tool = flowviz.get("gating", "tool");
    if (!(tool in flowviz.gateShapes) || event.button !== 0) return;
    if (tool === "polygon") return addCorner(layer, pointer(layer, event));
    const { drawn } = flowviz.gateShapes[tool];
    follow(layer, event, { tool }, (to, from) => drawn(from, to), (dragged, at) => {
      if (dragged) send(layer, draft, draft.points);
      else if (tool === "quadrant") send(layer, { tool }, [at]);
    });
  }

  // An open polygon's last point follows the pointer.
  function addCorner(layer, at) {
    const corners = draft?.open && draft.layer === layer ? draft.points.slice(0, -1) : [];
    const repeats = corners.length && [corners[0], corners.at(-1)].some((corner) => distance(corner, at) < NEAR);
    if (repeats && corners.length < 3) return;
    draft = { layer, tool: "polygon", open: !repeats, points: repeats ? corners : [...corners, at, at] };
    if (repeats) send(layer, draft, corners);
    renderAll();
  }

  // Arrow keys move the selected gate, and with Shift they stretch it.
  function nudge(layer, event) {
    const gate = gates.find(isSelected);
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!gate?.tool || !step) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const points = toPixels(layer, gate.handles);
    const middle = [0, 1].map((i) => points.reduce((sum, point) => sum + point[i], 0) / points.length);
    const moved = (at, i) => at + step[i] * (event.shiftKey ? (at - middle[i]) * (i ? -0.08 : 0.08) : 3);
    const result = points.map((point) => point.map(moved));
    gate.handles = toScales(layer, result); // a held key goes on from here before the server has answered
    send(layer, gate, result);
  }

  flowviz.onPlot((holder, graph) => {
    if (!holder.id.startsWith("map-")) return;
    const layer = { holder, graph, node: svg("svg", { class: "gate-layer" }) };
    holder.append(layer.node);
    layers.set(holder.id, layer);
    graph.on("plotly_afterplot", () => render(layer));
    graph.on("plotly_click", async ({ points: [{ x, y }], event }) => {
      if (flowviz.get("gating", "tool") !== "contour") return;
      const click = { rule: holder.id.slice("map-".length), point: [x, y], whole_level: event.shiftKey };
      if (await flowviz.run("gate-contour", click)) flowviz.offerRename();
    });
    layer.node.onpointerdown = (event) => press(layer, event);
    layer.node.addEventListener("pointermove", (event) => {
      if (!draft?.open || draft.layer !== layer) return;
      draft.points[draft.points.length - 1] = pointer(layer, event);
      render(layer);
    });
    holder.addEventListener("keydown", (event) => nudge(layer, event), true);
    render(layer);
  });

  flowviz.onMount((root) => root.matches(".page") && (gates = []));

  flowviz.onData("gates", (outlines) => {
    if (sketchesSent) return; // these are behind already, and the last sketch will ask again
    gates = outlines;
    if (!draft?.open && !draft?.layer.node.onpointermove) draft = null;
    renderAll();
  });

  let shownFor;
  flowviz.onChange(() => {
    const { tool, selected } = flowviz.get("gating");
    if (shownFor === `${tool} ${selected}`) return;
    shownFor = `${tool} ${selected}`;
    if (draft?.open) draft = null;
    document.body.dataset.gateTool = tool in flowviz.gateShapes ? "drawing" : (tool ?? "");
    renderAll();
  });

  addEventListener("click", ({ target, detail }) => {
    const tool = target.closest?.("[data-tool]")?.dataset.tool;
    if (!tool) return;
    const layer = layers.get(`map-${flowviz.get("contours", "rule")}`);
    const byKeyboard = detail === 0 && layer && tool in flowviz.gateShapes;
    const chosen = byKeyboard || tool === flowviz.get("gating", "tool") ? null : tool;
    select({ tool: chosen, selected: null });
    if (!byKeyboard) return;
    const [low, high] = boxOf(layer);
    const [start, end] = [0.3, 0.6].map((share) => low.map((at, i) => at + share * (high[i] - at)));
    send(layer, { tool }, flowviz.gateShapes[tool].drawn(start, end));
  });
}
