// Puts a gate layer on each of the four maps, and draws new gates there with the chosen tool.
{
  const flowviz = window.flowviz;
  const { NEAR, boxOf, distance, follow, move, nudge, pointer, render, send, show } = flowviz.gateLayer;
  const layers = new Map();
  let gates = [];
  let sketchesSent = 0;

  const isSelected = (gate) => gate.labels.some(({ population }) => population === flowviz.get("gating", "selected"));
  const eachLayer = (act) => layers.forEach((layer, id) => (layer.holder.isConnected ? act(layer) : layers.delete(id)));

  function select(gating) {
    flowviz.set("gating", gating);
    flowviz.set("maps", { lower: "populations" });
  }

  async function submit(gate, sketch) {
    sketchesSent += 1;
    const accepted = await (gate.id ? move("reshape-gate", gate, { sketch }) : flowviz.run("draw-gate", sketch));
    sketchesSent -= 1;
    if (accepted && !gate.id && gate.tool !== "quadrant") flowviz.offerRename();
    flowviz.repaint("outline-gates"); // which clears the draft, whatever came of it
  }

  function press(layer, event) {
    const tool = flowviz.get("gating", "tool");
    if (!(tool in flowviz.gateShapes) || event.button !== 0) return;
    if (tool === "polygon") return addCorner(layer, pointer(layer, event));
    const { drawn } = flowviz.gateShapes[tool];
    follow(layer, event, { tool }, (to, from) => drawn(from, to), (dragged, at) => {
      if (dragged) send(layer, layer.draft, layer.draft.points);
      else if (tool === "quadrant") send(layer, { tool }, [at]);
    });
  }

  // An open polygon's last point follows the pointer.
  function addCorner(layer, at) {
    const corners = layer.draft?.open ? layer.draft.points.slice(0, -1) : [];
    const repeats = corners.length && [corners[0], corners.at(-1)].some((corner) => distance(corner, at) < NEAR);
    if (repeats && corners.length < 3) return;
    eachLayer((each) => (each.draft = null));
    layer.draft = { tool: "polygon", open: !repeats, points: repeats ? corners : [...corners, at, at] };
    if (repeats) send(layer, layer.draft, corners);
    eachLayer(render);
  }

  flowviz.onPlot((holder, graph) => {
    if (!holder.id.startsWith("map-")) return;
    const layer = {
      holder,
      gates,
      isSelected,
      submit,
      node: flowviz.svg("svg", { class: "gate-layer" }),
      axes: () => flowviz.plotly.axes(graph),
      select: (selected) => select({ selected }),
      open: (population) => flowviz.set("focus", { population, mode: null }),
    };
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
      if (!layer.draft?.open) return;
      layer.draft.points[layer.draft.points.length - 1] = pointer(layer, event);
      render(layer);
    });
    holder.addEventListener("keydown", (event) => nudge(layer, event), true);
    render(layer);
  });

  flowviz.onMount((root) => root.matches(".page") && (gates = []));

  flowviz.onData("gates", (outlines) => {
    if (sketchesSent) return; // these are behind already, and the last sketch will ask again
    gates = outlines;
    eachLayer((layer) => show(layer, gates));
  });

  let shownFor;
  flowviz.onChange(() => {
    const { tool, selected } = flowviz.get("gating");
    if (shownFor === `${tool} ${selected}`) return;
    shownFor = `${tool} ${selected}`;
    eachLayer((layer) => layer.draft?.open && (layer.draft = null));
    document.body.dataset.gateTool = tool in flowviz.gateShapes ? "drawing" : (tool ?? "");
    eachLayer(render);
  });

  // With Alt, the pointer reaches through the gates to the map, to zoom or to read a line.
  for (const type of ["keydown", "keyup", "pointermove"]) {
    addEventListener(type, ({ altKey }) => document.body.toggleAttribute("data-through-gates", Boolean(altKey)), true);
  }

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
