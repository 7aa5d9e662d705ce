// Notices leave by themselves unless they are pointed at, and a refusal also leaves with the next success.
{
  const flowviz = window.flowviz;

  flowviz.notify = (message, isRefusal = false) => {
    const close = flowviz.element("button", { className: "quiet", ariaLabel: "Dismiss" }, "✕");
    const className = isRefusal ? "notice refused" : "notice";
    const notice = flowviz.element("div", { className }, flowviz.element("p", {}, message), close);
    close.onclick = () => notice.remove();
    // A modal dialog covers everything else, so a notice goes inside it.
    const dialog = flowviz.get("dialog", "name") ? document.querySelector("dialog[open]") : null;
    const holder = dialog?.querySelector(".notices") ?? document.getElementById("notices");
    // Only the files of one upload have a notice each.
    const kept = flowviz.isUploading() ? [...holder.querySelectorAll(".refused")] : [];
    holder.replaceChildren(notice, ...kept.filter((other) => other.textContent !== notice.textContent));
    if (dialog) holder.scrollIntoView({ block: "nearest" }); // on a small screen, its foot is out of sight
    const leave = () => (holder.matches(":hover") && notice.isConnected ? setTimeout(leave, 1000) : notice.remove());
    setTimeout(leave, (isRefusal ? 8000 : 3000) + 60 * holder.textContent.length);
  };

  flowviz.clearOldRefusals = () => {
    if (flowviz.isUploading()) return; // one file's success says nothing of another's refusal
    document.querySelectorAll(".notice.refused").forEach((notice) => notice.remove());
  };
}
