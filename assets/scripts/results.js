// The Results page's Copy buttons, and the room that a tall stack of histograms needs.
{
  const flowviz = window.flowviz;
  const toCopy = {}; // by tab: the text for each media type

  flowviz.onData("toCopy", (given) => Object.assign(toCopy, given));
  flowviz.onData("leastHeight", (heights) => {
    for (const [id, pixels] of Object.entries(heights)) document.getElementById(id)?.style.setProperty("min-height", `${pixels}px`);
  });

  // Through the copy event, since a page on plain HTTP has no navigator.clipboard.
  addEventListener("click", ({ target }) => {
    const button = target.closest?.(".results-card [data-copy]");
    if (!button) return;
    const content = toCopy[button.dataset.copy];
    const isStale = button.closest(".results-card").querySelector(".work-progress > *, [data-refused]") || document.body.ariaBusy === "true";
    if (!content || isStale) return flowviz.notify("The numbers are not ready, so nothing was copied.", true);
    const fill = (event) => {
      event.preventDefault();
      Object.entries(content).forEach(([type, text]) => event.clipboardData.setData(type, text));
    };
    addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    removeEventListener("copy", fill);
    flowviz.notify(copied ? "Copied. Paste it into Prism or a spreadsheet." : "The browser would not copy. Save a file instead.", !copied);
  });
}
