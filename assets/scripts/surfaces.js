// Keeps each surface's camera where it was put, and turns it with the arrow keys.
{
  const flowviz = window.flowviz;

  flowviz.keepCamera = (graph, scene) => {
    const { projection } = scene.camera;
    const before = flowviz.plotly.camera(graph);
    if (before) scene.camera = { ...before, projection };
    const [x, y, z] = flowviz.get("maps", "eye"); // as stored, or as a loaded analysis set it
    if (graph.parentElement.id === "surface" && String(graph.eye) !== String([x, y, z])) {
      graph.eye = [x, y, z];
      scene.camera.eye = { x, y, z };
    }
    if (projection.type !== "orthographic") return;
    const zoom = flowviz.plotly.orthographicZoom(graph);
    if (zoom) scene.aspectratio = zoom;
    else for (const axis of "xyz") scene.aspectratio[axis] *= 1.05; // at the same ratio it looks smaller
  };

  // For exports, and for the next visit.
  function rememberEye(graph) {
    const { x, y, z } = flowviz.plotly.camera(graph).eye;
    graph.eye = [x, y, z];
    flowviz.set("maps", { eye: graph.eye });
  }

  function turn(graph, event) {
    const [around, up] = flowviz.ARROWS[event.key] ?? [];
    const camera = flowviz.plotly.camera(graph);
    if (around === undefined || !camera) return;
    event.preventDefault();
    const { x, y, z } = camera.eye;
    const distance = Math.hypot(x, y, z);
    const azimuth = Math.atan2(y, x) - 0.15 * around;
    const elevation = Math.min(Math.max(Math.asin(z / distance) - 0.12 * up, 0.02), 1.55);
    const level = distance * Math.cos(elevation);
    const eye = { x: level * Math.cos(azimuth), y: level * Math.sin(azimuth), z: distance * Math.sin(elevation) };
    Plotly.relayout(graph, { "scene.camera": { ...camera, eye } });
  }

  flowviz.onPlot((holder, graph) => {
    if (holder.matches(".surface")) holder.addEventListener("keydown", (event) => turn(graph, event));
    if (holder.id === "surface") graph.on("plotly_relayout", () => rememberEye(graph));
  });
}
