// Keeps each surface's camera where it was put, turns it with the arrow keys, and turns several together.
{
  const flowviz = window.flowviz;
  // The surfaces of the Maps, Compare and Estimators pages are all seen from the one stored eye.
  const SHARING = ":is(#surface, #difference-surface, [id^=estimator-surface-]) > div:first-child";

  // The scene of a `layout` that is about to be drawn, seen as it was before and sized to its card.
  flowviz.sceneFor = (graph, layout) => {
    const { projection } = layout.scene.camera;
    const camera = { ...(flowviz.plotly.camera(graph) || layout.scene.camera), projection };
    if (!graph.matches(SHARING)) return { ...layout.scene, camera }; // a lesson's picture is sized by hand
    const last = graph.fit;
    const fit = (graph.fit = flowviz.fitSurface(layout, (graph.usualScene ??= structuredClone(layout.scene))));
    if (fit.lookAt !== last?.lookAt) camera.center = { x: 0, y: 0, z: fit.lookAt };
    const [x, y, z] = flowviz.get("maps", "eye"); // as stored, or as a loaded analysis set it
    if (String(graph.eye) !== String([x, y, z])) {
      graph.eye = [x, y, z];
      camera.eye = { x, y, z };
    }
    const zoomed = projection.type === "orthographic" && flowviz.plotly.orthographicZoom(graph);
    const zoom = zoomed ? zoomed.x / last.side : 1;
    return { ...layout.scene, camera, aspectratio: { x: zoom * fit.side, y: zoom * fit.side, z: zoom * fit.height } };
  };

  let leading = false; // while it is, the others' own events are echoes
  function turnOthers(graph) {
    const camera = flowviz.plotly.camera(graph);
    if (leading || !camera) return;
    leading = true;
    const others = [...document.querySelectorAll(SHARING)].filter((other) => other !== graph && flowviz.plotly.camera(other));
    const turned = others.map((other) => Plotly.relayout(other, { "scene.camera": structuredClone(camera) }));
    Promise.allSettled(turned).then(() => (leading = false));
  }

  // For exports, and for the next visit.
  function rememberEye(graph) {
    const camera = flowviz.plotly.camera(graph);
    if (!camera) return;
    graph.eye = [camera.eye.x, camera.eye.y, camera.eye.z];
    if (!leading) flowviz.set("maps", { eye: graph.eye });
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
    if (!graph.matches(SHARING)) return;
    graph.on("plotly_relayouting", () => turnOthers(graph));
    graph.on("plotly_relayout", () => {
      rememberEye(graph);
      turnOthers(graph);
    });
  });

  addEventListener("keydown", ({ key }) => key === "Escape" && flowviz.set("surface", { enlarged: false }));
  addEventListener("hashchange", () => flowviz.set("surface", { enlarged: false }));
}
