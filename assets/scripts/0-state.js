// The page's one state, and the controls and attributes that are tied to it (see flowviz/web/live.py).
// Scripts load in the order of their names, and the others need this one.
{
  const flowviz = (window.flowviz ??= {});
  const listeners = [];
  const starters = [];
  const bindings = new Map();
  const inControl = new Map();
  const sentProps = new Map();
  let state = {};

  const rounded = (number) => Number(number.toPrecision(10));
  // Each is [from the control, to the control].
  const codecs = {
    same: [(v) => (v === "" ? null : v), (v) => v],
    percent: [(v) => (v === null || v === "" ? null : v / 100), (v) => (v === null ? null : rounded(v * 100))],
    log2: [(v) => 2 ** v, (v) => Math.round(Math.log2(v) * 100) / 100],
    automatic: [(v) => (v === "auto" ? null : v), (v) => v ?? "auto"],
    ticked: [(v) => v.length > 0, (v) => (v ? ["on"] : [])],
  };

  const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

  flowviz.state = () => state;
  flowviz.get = (path) => path.split(".").reduce((part, key) => part?.[key], state) ?? null;
  flowviz.onChange = (listener) => listeners.push(listener);
  flowviz.onStart = (starter) => starters.push(starter);

  flowviz.set = (changes) => {
    for (const [path, value] of Object.entries(changes)) {
      const keys = path.split(".");
      const last = keys.pop();
      keys.reduce((part, key) => (part[key] ??= {}), state)[last] = structuredClone(value);
    }
    flowviz.reflect();
    listeners.forEach((listener) => listener(changes));
  };

  flowviz.holds = (condition) =>
    !condition ||
    condition.split(" & ").every((clause) => {
      const [, not, path, operator, values] = clause.match(/^(!?)([^!=]+)(!?=)?(.*)$/);
      const value = flowviz.get(path);
      if (!operator) return Boolean(value) !== Boolean(not);
      return values.split("|").includes(String(value)) === (operator === "=");
    });

  function fromControl(id, shown) {
    const { path, codec, resets, runs, options } = bindings.get(id);
    if (same(shown, inControl.get(id))) return; // the echo of our own update
    inControl.set(id, shown);
    if (options && shown === null) return flowviz.reflect(); // a menu empties itself when its options change
    const value = codecs[codec][0](shown);
    if (runs) flowviz.run(runs, value);
    else flowviz.set({ ...resets, [path]: value });
  }

  // Straight from Dash's store: even a clientside callback would take longer than the estimate does.
  function watchControls() {
    const valueOf = (id) => window.dash_component_api.getLayout(id).props.value ?? null;
    const seen = new Map([...bindings.keys()].map((id) => [id, valueOf(id)]));
    const look = () => {
      for (const [id, before] of seen) {
        seen.set(id, valueOf(id));
        if (seen.get(id) !== before) fromControl(id, seen.get(id));
      }
    };
    window.dash_stores[0].subscribe(() => queueMicrotask(look));
  }

  flowviz.setProps = (id, props) => {
    if (same(props, sentProps.get(id))) return;
    sentProps.set(id, props);
    if (props.options && bindings.has(id)) bindings.get(id).options = props.options;
    window.dash_clientside.set_props(id, props);
  };

  flowviz.reflect = () => {
    for (const [id, { path, codec, options }] of bindings) {
      const wanted = codecs[codec][1](flowviz.get(path));
      const onOffer = !options || Array.isArray(wanted) || options.some(({ value }) => value === wanted);
      const shown = onOffer ? wanted : null;
      if (same(shown, inControl.get(id))) continue;
      inControl.set(id, shown);
      window.dash_clientside.set_props(id, { value: shown });
    }
    const each = (selector, act) => document.querySelectorAll(selector).forEach(act);
    each("[data-when]", (node) => node.toggleAttribute("data-shown", flowviz.holds(node.dataset.when)));
    each("[data-mark]", (node) => node.toggleAttribute("data-marked", flowviz.holds(node.dataset.mark)));
    each(".preset", (node) => {
      const current = Object.entries(JSON.parse(node.dataset.set)).every(([p, v]) => same(flowviz.get(p), v));
      node.setAttribute("aria-pressed", current);
    });
    each("nav a", (link) => link.setAttribute("aria-current", link.hash === `#${state.page}` && "page"));
    each("dialog", (dialog) => {
      if (dialog.id !== state.dialog) dialog.close();
      else if (!dialog.open) dialog.showModal();
    });
  };

  // "#learn/3" is the page "learn" at step "3".
  function placeInUrl() {
    const pages = [...document.querySelectorAll("nav a")].map((link) => link.hash.slice(1));
    const [page, step = null] = location.hash.slice(1).split("/");
    return pages.includes(page) ? { page, step } : { page: pages[0], step: null };
  }

  flowviz.start = async (start) => {
    start.bindings.forEach((binding) => bindings.set(binding.id, binding));
    state = structuredClone(start.state);
    for (const starter of starters) await starter(start);
    watchControls();
    flowviz.set({ ...placeInUrl(), dialog: null });
    addEventListener("hashchange", () => flowviz.set(placeInUrl()));
    // Escape closes a dialog without asking.
    addEventListener("close", ({ target }) => state.dialog === target.id && flowviz.set({ dialog: null }), true);
  };

  addEventListener("click", ({ target }) => {
    const changes = target.closest?.("[data-set]")?.dataset.set;
    if (changes) flowviz.set(JSON.parse(changes));
  });
}
