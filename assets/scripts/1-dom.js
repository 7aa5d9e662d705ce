// Small changes to the page. Everything goes in as text, never as markup.
{
  const flowviz = (window.flowviz ??= {});

  flowviz.element = (tag, properties = {}, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };

  flowviz.svg = (tag, attributes = {}, ...children) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
    node.append(...children);
    return node;
  };

  flowviz.setText = (id, text) => {
    const node = document.getElementById(id);
    if (node.textContent !== text) node.textContent = text;
  };

  // An attribute, because a :has() rule on the region would restyle every plot in it at each update.
  flowviz.showRefusal = (region, refusal) => {
    flowviz.setText(`${region}-refusal`, refusal);
    document.getElementById(region).toggleAttribute("data-refused", refusal !== "");
  };

  // Dash's own renderer takes seconds over a table of thousands of cells; this takes milliseconds.
  function build(component) {
    if (component?.type === undefined) return String(component ?? "");
    const { children = [], style = {}, className, ...attributes } = component.props;
    const node = component.svg ? flowviz.svg(component.type) : flowviz.element(component.type);
    if (className) node.className = className;
    node.append(...[children].flat().map(build));
    Object.assign(node.style, style);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== false && value !== null) node.setAttribute(name, value);
    }
    return node;
  }

  flowviz.setChildren = (id, children) => {
    const focused = document.activeElement.id;
    const holder = document.getElementById(id);
    const fresh = holder.cloneNode();
    fresh.append(...children.map(build));
    if (fresh.isEqualNode(holder)) return; // replacing a button between press and release loses the click
    holder.replaceChildren(...fresh.childNodes);
    holder.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    if (focused) document.getElementById(focused)?.focus();
    if (holder.querySelector("[data-when], [data-mark]")) flowviz.reflect();
  };

  flowviz.notify = (message) => {
    const close = flowviz.element("button", { className: "quiet", ariaLabel: "Dismiss" }, "✕");
    const notice = flowviz.element("div", { className: "notice" }, flowviz.element("p", {}, message), close);
    close.onclick = () => notice.remove();
    // A modal dialog covers everything else, so a notice goes inside it.
    const dialog = document.querySelector("dialog[open]");
    dialog?.querySelector(".notice")?.remove();
    dialog?.addEventListener("close", () => notice.remove(), { once: true });
    (dialog ?? document.getElementById("notices")).append(notice);
  };

  // A menu opens with the focus on its chosen option, where typing would not search.
  addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
    if (key?.length !== 1 || key === " " || ctrlKey || metaKey) return;
    target.closest?.(".dash-dropdown-content")?.querySelector(".dash-dropdown-search")?.focus();
  }, true);

  // Dash leaves the parts that take the focus without a name.
  addEventListener("focusin", ({ target }) => {
    const label = target.closest?.(".field")?.querySelector(":scope > label");
    if (label && target.matches("[role=slider]")) target.setAttribute("aria-labelledby", label.id);
  });
}
