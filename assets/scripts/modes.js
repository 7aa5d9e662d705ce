// The Modes page's progress bar, and clicks on its heat map and markers.
{
  const flowviz = window.flowviz;
  const { element } = flowviz;

  flowviz.onData("modeProgress", ({ place, words, fraction }) => {
    const holder = document.getElementById(place);
    if (!holder.querySelector("progress")) {
      const cancel = element("button", { type: "button", id: "cancel-modes" }, "Cancel");
      cancel.onclick = () => flowviz.set({ "modes.stopped": flowviz.get("modes.job") });
      holder.replaceChildren(element("p"), element("progress", { ariaLabel: "Progress of the search" }), cancel);
    }
    const [label, bar] = holder.children;
    label.textContent = words;
    if (fraction) bar.value = fraction;
    else bar.removeAttribute("value");
  });

  flowviz.onData("modeRetry", () => flowviz.refresh("mode-search"));

  // A search that was left on another page is taken up again on coming back, whatever became of it.
  flowviz.onChange((changes) => changes.page === "modes" && flowviz.refresh("mode-search"));

  // On the press: a click is lost if the plot is redrawn before the release.
  addEventListener("pointerdown", ({ target, clientY, button }) => {
    if (button !== 0) return;
    const mark = target.closest?.("#mode-map .annotation-text-g")?.textContent;
    if (/^\d+$/.test(mark)) flowviz.run("choose-mode", mark - 1);
    if (!target.closest?.("#mode-heat-map")) return;
    const graph = flowviz.graphOf("mode-heat-map");
    const { yaxis } = graph._fullLayout;
    const row = Math.round(yaxis.p2l(clientY - graph.getBoundingClientRect().y - yaxis._offset));
    if (graph.data[0].z[row]) flowviz.run("choose-mode", row);
  });
}
