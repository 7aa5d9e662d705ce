// Reads and changes the sections of the view, and shows what depends on them (see wiring/sections.py).
{
  const flowviz = window.flowviz;
  const listeners = [];

  const isLoaded = () => Boolean(document.getElementById("view")); // keys can be pressed before that

  flowviz.same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);
  flowviz.dig = (holder, keys) => keys.reduce((part, key) => part?.[key], holder) ?? null;
  flowviz.at = ([id, ...keys]) => flowviz.dig(isLoaded() ? window.dash_component_api.getLayout(id).props.data : null, keys);
  flowviz.get = (section, ...keys) => flowviz.at([`view-${section}`, ...keys]);
  flowviz.wholeView = () =>
    Object.fromEntries(window.dash_component_api.getLayout("view").props.children.map(({ props }) => [props.id, props.data]));
  flowviz.onChange = (listener) => listeners.push(listener);

  // Each section that these [location, value] pairs would alter, by id, as it would then be.
  flowviz.altered = (changes) => {
    const sections = {};
    for (const [[id, ...keys], value] of changes) {
      if (flowviz.at([id]) === null) continue; // the tab has not started
      const last = keys.pop();
      sections[id] ??= structuredClone(flowviz.at([id]));
      keys.reduce((part, key) => (part[key] ??= {}), sections[id])[last] = value;
    }
    return Object.fromEntries(Object.entries(sections).filter(([id, data]) => !flowviz.same(data, flowviz.at([id]))));
  };

  flowviz.change = (changes) => {
    for (const [id, data] of Object.entries(flowviz.altered(changes))) window.dash_clientside.set_props(id, { data });
  };

  flowviz.set = (section, fields) =>
    flowviz.change(Object.entries(fields).map(([field, value]) => [[`view-${section}`, field], value]));

  flowviz.holds = (clauses) =>
    clauses.every(([location, values, wanted]) => values.some((v) => flowviz.same(v, flowviz.at(location))) === wanted);

  flowviz.showConditions = () => {
    for (const node of document.querySelectorAll("[data-when]")) {
      node.toggleAttribute("data-shown", flowviz.holds(JSON.parse(node.dataset.when)));
    }
    for (const node of document.querySelectorAll("[data-mark]")) {
      const marked = flowviz.holds(JSON.parse(node.dataset.mark));
      node.toggleAttribute("data-marked", marked);
      if (node.matches("button")) node.ariaPressed = marked;
      if (node.matches("a")) node.ariaCurrent = marked && "page";
    }
  };

  flowviz.followView = () => {
    flowviz.showConditions();
    listeners.forEach((listener) => listener());
  };

  // Listeners are told when Dash has mounted a page or a dialog, with its root element.
  const mountListeners = [];
  flowviz.onMount = (listener) => mountListeners.push(listener);
  new MutationObserver((records) => {
    const roots = records.flatMap(({ addedNodes }) => [...addedNodes]).filter((node) => node.matches?.(".mounted"));
    if (roots.length) flowviz.showConditions();
    roots.forEach((root) => mountListeners.forEach((listener) => listener(root)));
  }).observe(document.body, { childList: true, subtree: true });

  addEventListener("click", ({ target }) => {
    const changes = target.closest?.("[data-set]")?.dataset.set;
    if (!changes) return;
    flowviz.change(JSON.parse(changes));
    flowviz.clearOldRefusals();
  });
}
