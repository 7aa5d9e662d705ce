// Opens the card on a bump from a click or the keyboard, and outlines that bump on the maps.
// See panels/bump_card.py.
{
  const flowviz = window.flowviz;
  const STILL = 4; // pixels; a press that moves further is a zoom
  const KEY_STEP = 0.02; // of an axis
  const layers = new Map();
  let [bump, band] = [null, null];

  const probe = () => flowviz.get("probe") ?? {};
  const close = () => probe().point && flowviz.set("probe", { point: null });
  const frameOf = ({ layout }) => JSON.stringify([layout.xaxis, layout.yaxis].map(({ title, range }) => [title?.text, range]));

  function render({ node, graph, rule }) {
    const { point, band: wantsBand } = probe();
    if (!point) return node.replaceChildren();
    const axes = flowviz.plotly.axes(graph);
    const toPixel = (position) => axes.map((axis, i) => axis.toPixel(position[i]));
    const path = (rings, look) => flowviz.svg("path", { d: rings.map((ring) => `M${ring.map(toPixel).join("L")}Z`).join(""), class: look });
    const [cx, cy] = toPixel(point);
    node.replaceChildren(flowviz.svg("circle", { cx, cy, r: 2.5 }));
    if (wantsBand && band?.rule === rule) node.prepend(path(band.rings, "band"));
    if (bump) node.append(path([bump.ring], bump.real ? "real" : "chance"));
  }

  const renderAll = () => layers.forEach((layer, id) => (layer.node.isConnected ? render(layer) : layers.delete(id)));

  function press({ node, graph, rule }, down) {
    if (down.button !== 0 || flowviz.get("gating", "tool") || down.target.closest(".gate-layer")) return;
    const box = node.getBoundingClientRect();
    const [axes, pixel] = [flowviz.plotly.axes(graph), [down.clientX - box.x, down.clientY - box.y]];
    if (axes.some(({ start, length }, i) => pixel[i] < start || pixel[i] > start + length)) return;
    addEventListener("pointerup", (up) => {
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > STILL) return;
      flowviz.set("probe", { point: axes.map((axis, i) => axis.toPosition(pixel[i])), rule });
    }, { once: true, capture: true });
  }

  async function useKey({ graph, rule }, event) {
    const [{ point }, step] = [probe(), flowviz.ARROWS[event.key]];
    if (flowviz.get("gating", "tool")) return;
    if (event.key === "Enter" && (await flowviz.run("next-peak"))) flowviz.set("probe", { rule });
    if (!point || !step || flowviz.get("gating", "selected")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const moved = flowviz.plotly.axes(graph).map(({ range: [low, high] }, i) =>
      Math.min(Math.max(point[i] + KEY_STEP * step[i] * (high - low), low), high));
    flowviz.set("probe", { point: moved, rule });
  }

  flowviz.onPlot((holder, graph) => {
    if (!holder.id.startsWith("map-")) return;
    const layer = { graph, rule: holder.id.slice("map-".length), node: flowviz.svg("svg", { class: "bump-layer" }) };
    holder.append(layer.node);
    holder.ariaLabel += " Enter judges each peak in turn, and the arrows then move to any other place.";
    layers.set(holder.id, layer);
    holder.addEventListener("pointerdown", (event) => press(layer, event), true);
    holder.addEventListener("keydown", (event) => useKey(layer, event), true);
    let frame = frameOf(graph);
    graph.on("plotly_afterplot", () => {
      if (frame !== frameOf(graph)) close(); // the point meant a place on the old axes
      frame = frameOf(graph);
      render(layer);
    });
    graph.on("plotly_doubleclick", close);
  });

  flowviz.onData("bump", (sent) => {
    bump = sent;
    renderAll();
  });
  flowviz.onData("bump-band", (sent) => {
    band = sent;
    renderAll();
  });

  // The card follows the same place from tube to tube, and closes when the maps show something else.
  let [subject, drawnFor] = [];
  flowviz.onChange(() => {
    const { experiment, population, mode } = flowviz.get("focus") ?? {};
    const before = subject;
    subject = [experiment, population, mode, flowviz.get("place", "page")];
    if (!flowviz.same(before, subject) || flowviz.get("gating", "tool")) close();
    if (flowviz.same(drawnFor, probe())) return;
    drawnFor = probe();
    renderAll();
  });

  addEventListener("keydown", ({ key }) => key === "Escape" && !flowviz.get("dialog", "name") && close());
}
