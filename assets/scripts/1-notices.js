// Notices leave by themselves, and a refusal also leaves with the next success.
{
  const flowviz = window.flowviz;
  const MOST = 4;

  flowviz.notify = (message, isRefusal = false) => {
    const close = flowviz.element("button", { className: "quiet", ariaLabel: "Dismiss" }, "✕");
    const className = isRefusal ? "notice refused" : "notice";
    const notice = flowviz.element("div", { className }, flowviz.element("p", {}, message), close);
    close.onclick = () => notice.remove();
    // A modal dialog covers everything else, so a notice goes inside it.
    const dialog = document.querySelector("dialog[open]");
    const holder = dialog?.querySelector(".notices") ?? document.getElementById("notices");
    [...holder.children].filter((other) => other.textContent === notice.textContent).forEach((other) => other.remove());
    holder.append(notice);
    [...holder.children].slice(0, dialog ? -1 : -MOST).forEach((other) => other.remove());
    setTimeout(() => notice.remove(), (isRefusal ? 8000 : 3000) + 60 * message.length);
  };

  flowviz.clearOldRefusals = () => {
    if (flowviz.isUploading()) return; // one file's success says nothing of another's refusal
    document.querySelectorAll(".notice.refused").forEach((notice) => notice.remove());
  };
}
