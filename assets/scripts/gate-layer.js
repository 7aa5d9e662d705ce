// A layer that draws gates over a plot, and turns the pointer and the keyboard into sketches for the server.
// gate-maps.js puts one on each map, and gate-tiles.js one on each tile of the Review page.
//
// A layer is {holder, node, gates, axes(), isSelected(gate), submit(gate, sketch), select(population), open?}.
// Its `draft` is what is being drawn or dragged: {tool, points, along, rings, id, open}.
{
  const flowviz = window.flowviz;
  const { svg } = flowviz;
  const OVERHANG = 6; // pixels past the plot's edge, where a gate takes in the events piled on it
  const NEAR = 7;

  const toPixels = (layer, points, axes = layer.axes()) => points.map((p) => axes.map((a, i) => a.toPixel(p[i])));
  const toScales = (layer, points, axes = layer.axes()) => points.map((p) => axes.map((a, i) => a.toPosition(p[i])));
  const boxOf = (layer) => [0, 1].map((end) => layer.axes().map((axis) => axis.start + end * axis.length));
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const pathOf = (lines) => lines.map((line) => `M${line.join("L")}`).join("");

  function areaOf({ lines }) {
    const span = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity) - values.reduce((a, b) => Math.min(a, b), Infinity);
    return span(lines.flat().map(([x]) => x)) * span(lines.flat().map(([, y]) => y));
  }

  function pointer(layer, { clientX, clientY }) {
    const { x, y } = layer.node.getBoundingClientRect();
    const [low, high] = boxOf(layer);
    return [clientX - x, clientY - y].map((at, i) => Math.min(Math.max(at, low[i] - OVERHANG), high[i] + OVERHANG));
  }

  function render(layer) {
    const { gates, draft } = layer;
    if (!gates.length && !draft) return layer.node.replaceChildren();
    const box = boxOf(layer);
    const [[left, top], [right, bottom]] = box;
    const [x, y, width, height] = [left - 1, top - 1, right - left + 2, bottom - top + 2];
    // Every edge lies over every inside, and small gates over large ones, so that each can be taken hold of.
    const [insides, edges, labels, handles] = [[], [], [], []];
    for (const gate of gates.toSorted((a, b) => areaOf(b) - areaOf(a))) {
      if (draft?.id === gate.id) continue;
      const d = pathOf(gate.lines.map((line) => toPixels(layer, line)));
      const points = toPixels(layer, gate.handles);
      const look = `${gate.tool ?? ""} ${layer.isSelected(gate) ? "selected" : ""} ${gate.mark ? "adjusted" : ""}`;
      const moved = (to, from) => points.map((point) => point.map((at, i) => at + to[i] - from[i]));
      const holds = (node, population, shaped = moved, onSecondClick = population) => {
        node.onpointerdown = (event) => grab(layer, gate, population, event, shaped, onSecondClick);
        node.onpointerenter = () => announce(layer, gate);
        node.onpointerleave = () => announce(layer, layer.draft);
        return node;
      };
      const population = gate.labels.map((label) => label.population).find((key) => key === flowviz.get("gating", "selected"))
        ?? gate.labels[0]?.population;
      if (gate.tool !== "quadrant") insides.push(holds(svg("path", { d, class: `gate-inside ${look}` }), population));
      edges.push(holds(svg("g", { class: `gate ${look}` }, svg("path", { d, class: "grip" }), svg("path", { d })), population));
      labels.push(...gate.labels.map((label) => holds(labelNode(label, box, gate, look), label.population)));
      if (!layer.isSelected(gate) || !gate.tool) continue;
      for (const { at, drag, small, removed = null } of flowviz.gateShapes[gate.tool].handles(points, box, gate)) {
        if (at.some((value, i) => value < box[0][i] - 2 * OVERHANG || value > box[1][i] + 2 * OVERHANG)) continue;
        const handle = svg("circle", { cx: at[0], cy: at[1], r: small ? 2.5 : 4, class: `handle ${look}` });
        handles.push(holds(handle, population, drag, removed));
      }
    }
    if (draft) {
      const lines = draft.open ? [draft.points] : flowviz.gateShapes[draft.tool].lines(draft.points, box, draft);
      edges.push(svg("g", { class: `gate selected ${draft.scope ? "adjusted" : ""}` }, svg("path", { d: pathOf(lines) })));
      if (draft.open) handles.push(svg("circle", { cx: draft.points[0][0], cy: draft.points[0][1], r: 4, class: "handle" }));
    }
    const clipped = svg("svg", { x, y, width, height, viewBox: `${x} ${y} ${width} ${height}` }, ...insides, ...edges);
    layer.banner = svg("g", { transform: `translate(0 ${Math.max(top - 17, 0)})` });
    layer.node.replaceChildren(clipped, ...labels, ...handles, layer.banner);
    announce(layer, draft);
  }

  // Says which tubes a drag would change, from when the pointer reaches a gate until the drag is over.
  function announce({ banner, node }, gate) {
    banner.setAttribute("class", gate?.scope ? "gate-scope adjusted" : "gate-scope");
    if (!gate?.announcement) return banner.replaceChildren();
    const text = svg("text", { x: node.clientWidth / 2, y: 12 }, gate.announcement);
    banner.replaceChildren(svg("rect", { width: node.clientWidth, height: 16, rx: 4 }), text);
    if (text.getComputedTextLength() > node.clientWidth - 4) text.setAttribute("textLength", node.clientWidth - 4);
  }

  function labelNode({ name, percent, x, y, across, up }, [[left, top], [right, bottom]], { mark }, look) {
    const [at, base] = [left + x * (right - left), bottom - y * (bottom - top) + (up ? 10 : -14)];
    const anchor = ["start", "middle", "end"][2 * across];
    const lines = [name, `${mark} ${percent}`.trim()].map((text, row) => svg("tspan", { x: at, y: base + 12 * row }, text));
    return svg("text", { "text-anchor": anchor, class: `gate-label ${look}` }, ...lines);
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
      layer.draft = { along, ...start, points: shaped(to, from) };
      render(layer);
    };
    layer.node.onlostpointercapture = () => {
      layer.node.onpointermove = layer.node.onlostpointercapture = null;
      done(dragged && Boolean(layer.draft), from);
    };
  }

  // A second click opens a population, or removes a polygon's corner. The first click redraws the
  // layer, so the browser's own double click would never arrive.
  let lastClick = {};
  function grab(layer, gate, population, event, shaped, onSecondClick) {
    if (event.button !== 0) return;
    follow(layer, event, gate, shaped, (dragged, at) => {
      const again = !dragged && event.timeStamp - lastClick.time < 450 && distance(at, lastClick.at) < NEAR;
      lastClick = dragged || again ? {} : { time: event.timeStamp, at };
      if (dragged) send(layer, gate, layer.draft.points);
      else if (again && Array.isArray(onSecondClick)) send(layer, gate, onSecondClick);
      else if (again && onSecondClick) layer.open?.(onSecondClick);
      layer.select?.(population);
      layer.holder.focus({ preventScroll: true });
    });
  }

  const send = (layer, gate, points) => layer.submit(gate, { tool: gate.tool, along: gate.along, points: toScales(layer, points) });

  // Arrow keys move the selected gate, and with Shift they stretch it.
  function nudge(layer, event) {
    const gate = layer.gates.find(layer.isSelected);
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!gate?.tool || !step) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const points = toPixels(layer, gate.handles);
    const middle = [0, 1].map((i) => points.reduce((sum, point) => sum + point[i], 0) / points.length);
    const moved = (at, i) => at + step[i] * (event.shiftKey ? (at - middle[i]) * (i ? -0.08 : 0.08) : 3);
    const result = points.map((point) => point.map(moved));
    gate.handles = toScales(layer, result); // a held key goes on from here before the server has answered
    layer.draft = { ...gate, points: result };
    render(layer);
    send(layer, gate, result);
  }

  // The gates as the server has them, which end any draft but one that is still being made.
  function show(layer, gates) {
    layer.gates = gates;
    if (!layer.draft?.open && !layer.node.onpointermove) layer.draft = null;
    render(layer);
  }

  // A move that is still waiting is replaced only by a later one of the same gate, for the same tubes.
  let lastMoved;
  function move(action, { id, sample, scope }, details) {
    const [before, target] = [lastMoved, JSON.stringify([id, sample, scope])];
    lastMoved = target;
    return flowviz.run(action, { id, sample, scope, ...details }, before === target);
  }

  flowviz.gateLayer = { NEAR, boxOf, distance, follow, move, nudge, pointer, render, send, show };
}
