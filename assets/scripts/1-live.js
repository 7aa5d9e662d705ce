// Asks the server for frames and actions, and applies its updates (see flowviz/web/live.py).
{
  const flowviz = (window.flowviz ??= {});
  const REST_MS = 220;
  const RETRY_MS = 1500;
  const LARGEST_SMALL_FILE = 8 << 20;
  const dataListeners = {};
  let frames = [];
  let actions = Promise.resolve();
  let actionsPending = 0;
  let sliding = false;
  let restTimer = null;

  class Unreachable extends Error {}

  flowviz.onData = (key, listener) => (dataListeners[key] = listener);

  async function ask(name, argument) {
    const request = {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ state: flowviz.state(), argument }),
    };
    const update = await fetch(`live/${name}`, request).then(understand).catch(() => null);
    flowviz.setText("connection", update ? "" : "The server is not answering. Trying again…");
    if (!update) throw new Unreachable();
    return update;
  }

  flowviz.ask = ask;

  async function understand(response) {
    if (response.status === 401) location.reload(); // to the sign-in page
    if ([401, 502, 503, 504].includes(response.status)) return null;
    if (response.headers.get("Content-Type") === "application/json") return response.json();
    if (!response.ok) return { refusal: `The server could not do that (error ${response.status}).` };
    const href = URL.createObjectURL(await response.blob());
    flowviz.element("a", { href, download: decodeURIComponent(response.headers.get("X-File-Name")) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return {};
  }

  async function apply({ plots = {}, text = {}, props = {}, html = {}, state = {}, data = {} }) {
    for (const [id, words] of Object.entries(text)) flowviz.setText(id, words);
    for (const [id, children] of Object.entries(html)) flowviz.setChildren(id, children);
    for (const [id, values] of Object.entries(props)) flowviz.setProps(id, values);
    if (Object.keys(state).length) flowviz.set(state);
    else if (Object.keys(props).length) flowviz.reflect();
    await Promise.all(Object.entries(plots).map(([id, figure]) => flowviz.paint(id, figure)));
    for (const [key, value] of Object.entries(data)) dataListeners[key]?.(value);
  }

  const wanted = (frame) => JSON.stringify([frame.revision, ...frame.watches.map(flowviz.get)]);
  const isStale = (frame) => flowviz.holds(frame.when) && frame.shown !== wanted(frame);

  // The gate: one request in flight for a frame, and the next one carries the latest state.
  async function follow(frame) {
    if (frame.busy) return;
    frame.busy = true;
    showBusy();
    const asked = wanted(frame);
    try {
      const update = await ask(frame.name);
      if (frame.region) flowviz.showRefusal(frame.region, update.refusal ?? "");
      await apply(update);
      frame.shown = asked;
      if (update.again_in) setTimeout(() => flowviz.refresh(frame.name), 1000 * update.again_in);
    } catch (error) {
      if (error instanceof Unreachable) await new Promise((resume) => setTimeout(resume, RETRY_MS));
      else {
        frame.shown = asked; // asking again would fail again
        reportError(error);
      }
    }
    frame.busy = false;
    catchUp();
  }

  function catchUp() {
    frames.filter((frame) => !frame.settled && isStale(frame)).forEach(follow);
    clearTimeout(restTimer);
    const resting = !sliding && !frames.some((frame) => frame.busy && !frame.settled);
    if (resting) restTimer = setTimeout(rest, REST_MS);
    showBusy();
  }

  // Slow painting goes a piece at a time, so that a control that moves again gets in between.
  function rest() {
    if (flowviz.hasPreviews()) {
      flowviz.finishOnePreview();
      restTimer = setTimeout(rest);
    } else frames.filter((frame) => frame.settled && isStale(frame)).forEach(follow);
    showBusy();
  }

  function showBusy() {
    const busy = actionsPending > 0 || flowviz.hasPreviews() || frames.some((frame) => frame.busy || isStale(frame));
    document.body.setAttribute("aria-busy", busy);
  }

  // Ask again although the state is the same, because something on the server has changed.
  flowviz.refresh = (...names) => {
    frames.filter((frame) => names.includes(frame.name)).forEach((frame) => (frame.revision += 1));
    catchUp();
  };

  // Actions run in turn, so that each sees the state that the one before left.
  flowviz.run = (name, argument = null) => {
    actionsPending += 1;
    showBusy();
    const done = actions.then(async () => {
      const update = await ask(name, argument).catch(() => ({ refusal: "The server is not answering." }));
      if (update.refusal) flowviz.notify(update.refusal);
      await apply(update);
      flowviz.reflect(); // puts back a control whose change was refused
      return !update.refusal;
    });
    actions = done.catch(reportError).finally(() => {
      actionsPending -= 1;
      catchUp();
    });
    return done;
  };

  function readFile({ name, accept }) {
    const picker = flowviz.element("input", { type: "file", accept, hidden: true, className: "small-file" });
    picker.onchange = () => {
      const [file] = picker.files;
      picker.remove();
      if (file.size > LARGEST_SMALL_FILE) return flowviz.notify(`${file.name} is over 8 MB: is it the right file?`);
      const reader = new FileReader();
      reader.onload = () => flowviz.run(name, reader.result.split("base64,")[1] ?? "");
      reader.readAsDataURL(file);
    };
    document.querySelector(".small-file")?.remove(); // from a time when no file was picked
    document.body.append(picker);
    picker.click();
  }

  addEventListener("click", ({ target }) => {
    const { run, read } = target.closest?.("[data-run], [data-read]")?.dataset ?? {};
    if (read) readFile(JSON.parse(read));
    if (!run) return;
    const { name, argument, confirm: question } = JSON.parse(run);
    if (!question || confirm(question)) flowviz.run(name, argument);
  });
  addEventListener("pointerdown", ({ target }) => (sliding = Boolean(target.closest?.(".dash-slider-root"))), true);
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      sliding = false;
      catchUp();
    }, true);
  }

  flowviz.onStart((start) => (frames = start.frames.map((frame) => ({ ...frame, revision: 0 }))));
  flowviz.onChange(catchUp);
}
