// Paints figures with Plotly, shares the maps' zoom, and keeps each surface's camera where it was put.
{
  const flowviz = (window.flowviz ??= {});
  const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };

  const newPlotListeners = [];
  const previewed = new Map(); // graph: the figure that Plotly has yet to be given

  const resizer = new ResizeObserver((entries) => {
    for (const { target: graph, contentRect: box } of entries) {
      const drawn = graph._fullLayout;
      if (box.width && drawn && Math.abs(drawn.width - box.width) + Math.abs(drawn.height - box.height) > 2) {
        draw(graph, previewed.get(graph) ?? { data: graph.data, layout: { ...graph.layout } });
      }
    }
  });

  function draw(graph, { data, layout }) {
    previewed.delete(graph);
    flowviz.endPreview(graph);
    if (graph.clientWidth) Object.assign(layout, { width: graph.clientWidth, height: graph.clientHeight });
    return Plotly.react(graph, data, layout, { ...CONFIG, scrollZoom: "gl3d" });
  }

  const catchUp = (graph) => previewed.has(graph) && draw(graph, previewed.get(graph));

  flowviz.onPlot = (listener) => newPlotListeners.push(listener);
  flowviz.graphOf = (id) => document.getElementById(id).firstElementChild;
  flowviz.hasPreviews = () => previewed.size > 0;
  flowviz.finishOnePreview = () => catchUp(previewed.keys().next().value);

  flowviz.paint = async (id, figure) => {
    const holder = document.getElementById(id);
    const isNew = !holder.firstElementChild;
    if (isNew) holder.append(flowviz.element("div"));
    const graph = holder.firstElementChild;
    const frame = flowviz.frameOf(figure);
    if (frame && frame === graph.frame && graph.querySelector(".scatterlayer")) {
      previewed.set(graph, figure);
      return flowviz.preview(graph, figure);
    }
    graph.frame = frame;
    if (figure.layout.scene) keepCamera(graph, figure.layout.scene);
    await draw(graph, figure);
    if (!isNew) return;
    resizer.observe(graph);
    graph.on("plotly_relayout", () => (graph.frame = null));
    holder.addEventListener("pointerover", ({ buttons }) => buttons || catchUp(graph)); // before any hover
    if (holder.matches(".map")) shareZoom(holder, graph);
    if (holder.matches(".surface")) holder.addEventListener("keydown", (event) => turn(graph, event));
    if (id === "surface") graph.on("plotly_relayout", () => rememberEye(graph));
    newPlotListeners.forEach((listener) => listener(holder, graph));
  };

  const sceneOf = (graph) => graph._fullLayout?.scene?._scene;

  function keepCamera(graph, scene) {
    const { projection } = scene.camera;
    const before = sceneOf(graph);
    if (before) scene.camera = { ...before.getCamera(), projection };
    const [x, y, z] = flowviz.get("maps.eye"); // as stored, or as a loaded analysis set it
    if (graph.parentElement.id === "surface" && String(graph.eye) !== String([x, y, z])) {
      graph.eye = [x, y, z];
      scene.camera.eye = { x, y, z };
    }
    // An orthographic view zooms by its aspect ratio, and at the same ratio looks smaller.
    if (before?.camera._ortho && projection.type === "orthographic") {
      scene.aspectratio = before.glplot.getAspectratio();
    } else if (projection.type === "orthographic") {
      for (const axis of "xyz") scene.aspectratio[axis] *= 1.05;
    }
  }

  // For exports, and for the next visit.
  function rememberEye(graph) {
    const { x, y, z } = sceneOf(graph).getCamera().eye;
    graph.eye = [x, y, z];
    flowviz.set({ "maps.eye": graph.eye });
  }

  function turn(graph, event) {
    const [around, up] = ARROWS[event.key] ?? [];
    if (around === undefined || !sceneOf(graph)?.glplot) return;
    event.preventDefault();
    const camera = sceneOf(graph).getCamera();
    const { x, y, z } = camera.eye;
    const distance = Math.hypot(x, y, z);
    const azimuth = Math.atan2(y, x) - 0.15 * around;
    const elevation = Math.min(Math.max(Math.asin(z / distance) - 0.12 * up, 0.02), 1.55);
    const level = distance * Math.cos(elevation);
    const eye = { x: level * Math.cos(azimuth), y: level * Math.sin(azimuth), z: distance * Math.sin(elevation) };
    Plotly.relayout(graph, { "scene.camera": { ...camera, eye } });
  }

  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  const ZOOM_KEYS = { "+": 0.7, "=": 0.7, "-": 1 / 0.7 };

  function shareZoom(holder, graph) {
    const ranges = () => [[...graph.layout.xaxis.range], [...graph.layout.yaxis.range]];
    const zoomTo = (zoom) => flowviz.set({ "view.plane.zoom": zoom });
    graph.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => /^[xy]axis\.range/.test(key))) zoomTo(ranges());
    });
    graph.on("plotly_doubleclick", () => zoomTo(null));
    holder.addEventListener("keydown", (event) => {
      if (event.target !== holder || event.ctrlKey || event.metaKey) return;
      const [shift, factor] = [ARROWS[event.key] ?? [0, 0], ZOOM_KEYS[event.key] ?? 1];
      if (event.key === "0") zoomTo(null);
      if (factor === 1 && !(event.key in ARROWS && flowviz.get("view.plane.zoom"))) return;
      event.preventDefault();
      const moved = ranges().map(([low, high], axis) => {
        const middle = (low + high) / 2 + 0.2 * shift[axis] * (high - low);
        return [middle - (factor * (high - low)) / 2, middle + (factor * (high - low)) / 2];
      });
      zoomTo(moved);
    });
  }
}
