// Small changes to the page. Everything goes in as text, never as markup.
// Scripts load in the order of their names, and the others need those that begin with a digit.
{
  const flowviz = (window.flowviz ??= {});
  const dataListeners = {};

  flowviz.onData = (key, listener) => (dataListeners[key] = listener);
  flowviz.deliver = (data = {}) => Object.entries(data).forEach(([key, value]) => dataListeners[key]?.(value));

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

  // The page may have been left while its answer was on the way, so the element may be gone.
  flowviz.setText = (id, text) => {
    const node = document.getElementById(id);
    if (node && node.textContent !== text) node.textContent = text;
  };

  // An attribute, because a :has() rule on the region would restyle every plot in it at each update.
  flowviz.showRefusal = (region, refusal) => {
    flowviz.setText(`${region}-refusal`, refusal);
    document.getElementById(region)?.toggleAttribute("data-refused", refusal !== "");
  };

  function build(component) {
    if (component?.type === undefined) return String(component ?? "");
    const { children = [], style = {}, className, ...attributes } = component.props;
    const node = component.svg ? flowviz.svg(component.type) : flowviz.element(component.type);
    if (className) node.setAttribute("class", className);
    node.append(...[children].flat().map(build));
    Object.assign(node.style, style);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== false && value !== null) node.setAttribute(name, value);
    }
    return node;
  }

  const isBeingTypedIn = (box) => box === document.activeElement && box.value !== box.defaultValue;

  // A name that was selected for typing over stays selected, or the typing would be added to it.
  function refill(box, value) {
    const isSelected = box === document.activeElement && box.selectionEnd - box.selectionStart === box.value.length;
    box.value = value;
    if (isSelected) box.select();
  }

  // Elements are changed in place, never replaced: a new box would lose what is being typed into it, and
  // a new button would lose a click whose press has already begun.
  function match(old, fresh) {
    if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
    if (old.nodeType === Node.TEXT_NODE) return old.data === fresh.data || (old.data = fresh.data);
    const isBox = old instanceof HTMLInputElement;
    if (isBox && (isBeingTypedIn(old) || flowviz.isActing())) fresh.defaultValue = old.defaultValue;
    else if (isBox && old.value !== fresh.value) refill(old, fresh.value);
    if (isBox && !flowviz.isActing()) old.checked = fresh.checked;
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    const chosen = fresh.selectedIndex;
    matchChildren(old, [...fresh.childNodes]);
    // A menu that the user has touched no longer follows its options' attributes.
    if (old instanceof HTMLSelectElement && !flowviz.isActing()) old.selectedIndex = chosen;
  }

  function matchChildren(holder, fresh) {
    const old = [...holder.childNodes];
    fresh.forEach((node, i) => (old[i] ? match(old[i], node) : holder.append(node)));
    old.slice(fresh.length).forEach((node) => node.remove());
  }

  flowviz.setChildren = (id, children) => {
    const holder = document.getElementById(id);
    if (!holder) return;
    const focused = holder.contains(document.activeElement) && document.activeElement.id;
    const current = () => holder.querySelector("[aria-current=true]");
    const before = current();
    matchChildren(holder, [...flowviz.element("div", {}, ...children.map(build)).childNodes]);
    if (current() !== before) current()?.scrollIntoView({ block: "nearest" });
    if (focused && !holder.contains(document.activeElement)) document.getElementById(focused)?.focus();
    if (holder.querySelector("[data-when], [data-mark]")) flowviz.showConditions();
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
