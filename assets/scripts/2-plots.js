// Paints figures with Plotly, and shares the maps' zoom.
{
  const flowviz = window.flowviz;
  const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };
  const ZOOM_KEYS = { "+": 0.7, "=": 0.7, "-": 1 / 0.7 };

  const graphs = new Set();
  const newPlotListeners = [];
  const previewed = new Map(); // graph: the figure that Plotly has yet to be given

  flowviz.ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

  const resizer = new ResizeObserver((entries) => {
    for (const { target: graph, contentRect: box } of entries) {
      const [width, height] = flowviz.plotly.size(graph) ?? [box.width, box.height];
      if (box.width && Math.abs(width - box.width) + Math.abs(height - box.height) > 2) {
        draw(graph, previewed.get(graph) ?? { data: graph.data, layout: { ...graph.layout } });
      }
    }
  });

  function draw(graph, { data, layout }) {
    previewed.delete(graph);
    flowviz.endPreview(graph);
    if (graph.clientWidth) Object.assign(layout, { width: graph.clientWidth, height: graph.clientHeight });
    if (layout.scene) layout.scene = flowviz.sceneFor(graph, layout);
    if (layout.annotations) layout.annotations = layout.annotations.map((each) => flowviz.fitNote(each, layout));
    if (graph.sentAxes && layout.width && layout.margin && layout.font) {
      const { width, height, margin, font } = layout;
      const lengths = { xaxis: width - margin.l - margin.r, yaxis: height - margin.t - margin.b };
      for (const [name, axis] of Object.entries(graph.sentAxes)) {
        layout[name] = { ...layout[name], ...flowviz.fitAxis(axis, lengths[name], font, name === "xaxis") };
      }
    }
    return Plotly.react(graph, data, layout, { ...CONFIG, scrollZoom: "gl3d" });
  }

  const catchUp = (graph) => previewed.has(graph) && draw(graph, previewed.get(graph));

  flowviz.onPlot = (listener) => newPlotListeners.push(listener);
  flowviz.graphOf = (id) => document.getElementById(id).firstElementChild;
  flowviz.hasPreviews = () => previewed.size > 0;
  flowviz.finishOnePreview = () => catchUp(previewed.keys().next().value);

  // A browser allows only so many WebGL plots, so those of a page that was left must be let go.
  flowviz.onMount(() => {
    for (const graph of [...graphs].filter(({ isConnected }) => !isConnected)) {
      graphs.delete(graph);
      previewed.delete(graph);
      resizer.unobserve(graph);
      Plotly.purge(graph);
    }
  });

  // `text` is a figure as JSON.
  flowviz.paint = async (id, text) => {
    const holder = document.getElementById(id);
    if (!holder) return;
    const isNew = !holder.firstElementChild;
    if (isNew) holder.append(flowviz.element("div"));
    const graph = holder.firstElementChild;
    if (graph.figureText === text) return;
    graph.figureText = text;
    const figure = JSON.parse(text);
    const { xaxis, yaxis } = figure.layout;
    graph.sentAxes = xaxis && yaxis && structuredClone({ xaxis, yaxis }); // to fit them again at another size
    const frame = flowviz.frameOf(figure);
    if (frame && frame === graph.frame && flowviz.plotly.lineLayer(graph)) {
      previewed.set(graph, figure);
      return flowviz.preview(graph, figure);
    }
    graph.frame = frame;
    await draw(graph, figure);
    if (!isNew) return;
    graphs.add(graph);
    resizer.observe(graph);
    graph.on("plotly_relayout", () => (graph.frame = graph.figureText = null));
    holder.addEventListener("pointerover", ({ buttons }) => buttons || catchUp(graph)); // before any hover
    if (holder.matches(".map")) shareZoom(holder, graph);
    newPlotListeners.forEach((listener) => listener(holder, graph));
  };

  function shareZoom(holder, graph) {
    const ranges = () => [[...graph.layout.xaxis.range], [...graph.layout.yaxis.range]];
    const zoomTo = (zoom) => flowviz.set("focus", { zoom });
    graph.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => /^[xy]axis\.range/.test(key))) zoomTo(ranges());
    });
    graph.on("plotly_doubleclick", () => zoomTo(null));
    holder.addEventListener("keydown", (event) => {
      if (event.target !== holder || event.ctrlKey || event.metaKey) return;
      const [shift, factor] = [flowviz.ARROWS[event.key] ?? [0, 0], ZOOM_KEYS[event.key] ?? 1];
      if (event.key === "0") zoomTo(null);
      if (factor === 1 && !(event.key in flowviz.ARROWS && flowviz.get("focus", "zoom"))) return;
      event.preventDefault();
      const moved = ranges().map(([low, high], axis) => {
        const middle = (low + high) / 2 + 0.2 * shift[axis] * (high - low);
        return [middle - (factor * (high - low)) / 2, middle + (factor * (high - low)) / 2];
      });
      zoomTo(moved);
    });
  }
}
