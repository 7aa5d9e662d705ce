// The Workspace dialog's private link, and its times in the browser's own zone.
{
  const flowviz = window.flowviz;

  flowviz.onData("private-link", (link) => {
    const box = flowviz.element("input", { value: link, readOnly: true, ariaLabel: "Private link" });
    document.getElementById("private-link").replaceChildren(box);
    box.focus();
    box.select();
  });

  flowviz.onData("saved-times", () => {
    for (const time of document.querySelectorAll("#earlier-views time")) {
      time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    }
  });
}
