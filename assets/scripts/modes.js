// Clicks on the Modes page's heat map and markers.
{
  const flowviz = window.flowviz;

  // On the press: a click is lost if the plot is redrawn before the release.
  addEventListener("pointerdown", ({ target, clientY, button }) => {
    if (button !== 0) return;
    const mark = target.closest?.("#mode-map .annotation-text-g")?.textContent;
    if (/^\d+$/.test(mark)) flowviz.run("choose-mode", mark - 1);
    if (!target.closest?.("#mode-heat-map")) return;
    const graph = flowviz.graphOf("mode-heat-map");
    const [, rows] = flowviz.plotly.axes(graph);
    const row = Math.round(rows.toPosition(clientY - graph.getBoundingClientRect().y));
    if (graph.data[0].z[row]) flowviz.run("choose-mode", row);
  });
}
