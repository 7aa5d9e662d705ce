// Between Dash controls and the values that they stand for (see wiring/controls.py).
{
  const flowviz = window.flowviz;
  const agreed = new Map(); // by id: what a control showed when it last agreed with its value
  const known = new Map(); // by id: each control that has been shown
  let dragged = null;

  class Unusable extends Error {}

  // Each is [from the control, to the control].
  const CODECS = {
    same: [(v) => v, (v) => v],
    log2: [(v) => 2 ** v, (v) => Math.round(Math.log2(v) * 100) / 100],
    automatic: [(v) => (v === "auto" ? null : v), (v) => v ?? "auto"],
    ticked: [(v) => v.length > 0, (v) => (v ? ["on"] : [])],
  };

  const rounded = (number) => Number(number.toPrecision(10));

  function numberIn(typed, { title, low, high, whole, unit }) {
    const text = String(typed).replace(/[\s%]/g, "").replace("−", "-");
    if (text === "") return null;
    if (/^-?[1-9]\d{0,2}(,\d{3})+$/.test(text)) {
      throw new Unusable(`${title}: write “${typed}” with no comma, or with a decimal point.`);
    }
    const value = rounded(Number(text.replace(",", ".")) / unit);
    if (Number.isFinite(value) && value >= (low ?? value) && value <= (high ?? value) && !(whole && value % 1)) return value;
    const [from, to] = [low, high].map((limit) => (limit === null ? null : rounded(limit * unit)));
    const range = from === null ? "" : to === null ? ` of ${from} or more` : ` from ${from} to ${to}`;
    throw new Unusable(`${title} must be a ${whole ? "whole " : ""}number${range}, not “${typed}”.`);
  }

  const codecOf = ({ codec }) =>
    CODECS[codec] ?? [(v) => numberIn(v, codec), (v) => (v === null ? "" : String(rounded(v * codec.unit)))];

  // A control that has just been mounted, or a menu that has emptied itself because its options changed.
  const isBlank = ({ codec }, shown) => (shown ?? null) === null || (codec !== "ticked" && Array.isArray(shown));

  // The controls that the user has changed, each with its new value.
  function changed(controls, shown) {
    return controls.flatMap((control, i) => {
      if (isBlank(control, shown[i]) || flowviz.same(shown[i], agreed.get(control.id))) return [];
      try {
        const value = codecOf(control)[0](shown[i]);
        agreed.set(control.id, shown[i]);
        flowviz.clearOldRefusals();
        return [[control, value]];
      } catch (error) {
        if (!(error instanceof Unusable)) throw error;
        flowviz.notify(error.message, true);
        window.dash_clientside.set_props(control.id, { value: agreed.get(control.id) });
        return [];
      }
    });
  }

  flowviz.readControls = (controls, ...shown) => {
    const changes = changed(controls, shown).flatMap(([{ location, resets }, value]) => [...resets, [location, value]]);
    const [section] = controls[0].location;
    flowviz.change(changes.filter(([[id]]) => id !== section));
    const altered = flowviz.altered(changes);
    flowviz.requestAhead(altered);
    return altered[section] ?? window.dash_clientside.no_update;
  };

  flowviz.submitControls = (action, controls, ...shown) => {
    for (const [{ id }, value] of changed(controls, shown)) flowviz.run(action, { about: id, value });
  };

  // A round of callbacks for each step of a drag would leave the browser no time to paint. So a slider's value
  // enters the view when it is let go, and until then the painters follow its `drag_value`.
  const sliderAt = (target) => known.get(target.closest?.(".dash-slider-root")?.closest(".dash-slider-container").id);

  function changesOf(slider) {
    const shown = window.dash_component_api.getLayout(slider.id)?.props.drag_value ?? null;
    const isMoved = shown !== null && !flowviz.same(shown, agreed.get(slider.id));
    return isMoved ? [...slider.resets, [slider.location, codecOf(slider)[0](shown)]] : [];
  }

  addEventListener("pointerdown", ({ target }) => (dragged = sliderAt(target)), true);
  for (const type of ["pointerdown", "pointermove"]) {
    addEventListener(type, () => dragged && flowviz.followDrag(flowviz.altered(changesOf(dragged))));
  }
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      if (!dragged) return;
      flowviz.change(changesOf(dragged)); // now, or the painters would go back until the callback had run
      dragged = null;
      flowviz.followDrag(null);
    }, true);
  }
  addEventListener("keydown", ({ target }) => {
    if (sliderAt(target)) flowviz.requestAhead(flowviz.altered(changesOf(sliderAt(target))));
  });

  // Escape takes back what was typed in a number box. Dash's own box would keep it, and apply it when left.
  addEventListener("keydown", (event) => {
    const box = event.target;
    if (event.key !== "Escape" || box.type !== "text" || !agreed.has(box.id) || box.value === agreed.get(box.id)) return;
    event.preventDefault(); // which keeps a dialog open
    box.setRangeText(agreed.get(box.id), 0, box.value.length);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }, true);

  // A control is left alone unless its value has changed elsewhere: the user may be moving it, or typing.
  flowviz.showControls = (controls, source, ...shown) => {
    const values = controls.map((control, i) => {
      const noUpdate = window.dash_clientside.no_update;
      if (!source) return noUpdate;
      known.set(control.id, control);
      const wanted = codecOf(control)[1](flowviz.dig(source, control.location.slice(1)));
      const box = document.getElementById(control.id);
      const typing = box?.type === "text" && box === document.activeElement && box.value !== (shown[i] ?? "");
      if (typing || (!isBlank(control, shown[i]) && flowviz.same(wanted, agreed.get(control.id)))) return noUpdate;
      agreed.set(control.id, wanted);
      return wanted;
    });
    return values.length > 1 ? values : values[0]; // Dash takes a lone output bare
  };
}
