// Sends actions to their callbacks one at a time, so that each sees what the one before left.
// See wiring/actions.py.
{
  const flowviz = window.flowviz;
  const LARGEST_SMALL_FILE = 8 << 20;
  const waiting = [];
  let sent = 0;

  flowviz.isActing = () => waiting.length > 0;

  // Dash tells no script when a request fails, but it marks a callback's outputs while one is in flight.
  // Returns a function that stops the watch.
  flowviz.watchForFailure = (id, onFailure) => {
    let quiet = 0;
    const timer = setInterval(() => {
      quiet = document.getElementById(id)?.dataset.dashIsLoading ? 0 : quiet + 1;
      if (quiet < 4) return;
      clearInterval(timer);
      onFailure();
    }, 500);
    return () => clearInterval(timer);
  };

  function sendFirst() {
    const [action] = waiting;
    action.number = ++sent;
    action.unwatch = flowviz.watchForFailure("actions", () => {
      flowviz.notify("The server is not answering, so that may not have been done.", true);
      finish(false);
    });
    const data = { number: sent, argument: action.argument, view: flowviz.wholeView() };
    window.dash_clientside.set_props(`do-${action.name}`, { data });
  }

  function finish(accepted) {
    const action = waiting.shift();
    action.unwatch();
    action.resolve(accepted);
    if (waiting.length) sendFirst();
    flowviz.showBusy();
  }

  // Resolves to whether it was accepted. With `merge`, it takes the place of the last such one still waiting.
  flowviz.run = (name, argument = null, merge = false) =>
    new Promise((resolve) => {
      if (merge && waiting.length > 1 && waiting.at(-1).name === name) waiting.pop().resolve(false);
      if (waiting.push({ name, argument, resolve }) === 1) sendFirst();
      flowviz.showBusy();
    });

  function announce({ refusal, notice, download }) {
    if (refusal || notice) flowviz.notify(refusal || notice, Boolean(refusal));
    if (download) flowviz.element("a", download).click();
  }
  flowviz.onData("exported", announce);

  flowviz.applyOutcome = (outcome) => {
    if (!outcome) throw window.dash_clientside.PreventUpdate; // its store has only been mounted
    const { number, changes, refusal, notice, download, data } = outcome;
    const { callback_context: context, no_update: noUpdate } = window.dash_clientside;
    const altered = flowviz.altered(changes);
    if (!refusal && !notice && (Object.keys(altered).length || download)) flowviz.clearOldRefusals();
    // Once Dash has applied what is returned.
    setTimeout(() => {
      announce(outcome);
      if (waiting[0]?.number === number) finish(!refusal);
      flowviz.deliver(data);
    });
    return context.outputs_list.map(({ id }) => altered[id] ?? noUpdate);
  };

  function readFile(name, accept) {
    const picker = flowviz.element("input", { type: "file", accept, hidden: true, className: "small-file" });
    picker.onchange = () => {
      const [file] = picker.files;
      picker.remove();
      if (file.size > LARGEST_SMALL_FILE) return flowviz.notify(`${file.name} is over 8 MB: is it the right file?`, true);
      const reader = new FileReader();
      reader.onload = () => flowviz.run(name, { name: file.name, content: reader.result.split("base64,")[1] ?? "" });
      reader.readAsDataURL(file);
    };
    document.querySelector(".small-file")?.remove(); // from a time when no file was picked
    document.body.append(picker);
    picker.click();
  }

  addEventListener("click", ({ target }) => {
    const { run, read } = target.closest?.("[data-run], [data-read]")?.dataset ?? {};
    if (read) readFile(...JSON.parse(read));
    if (!run) return;
    const [name, argument, question] = JSON.parse(run);
    if (!question || confirm(question)) flowviz.run(name, argument);
  });

  // A painted box belongs to what it was about when the typing began, whatever has been painted since.
  let typingFor = null;
  addEventListener("input", ({ target }) => {
    if (target.dataset?.change && typingFor?.box !== target) typingFor = { box: target, sends: target.dataset.change };
  });
  addEventListener("change", ({ target: box }) => {
    if (!box.dataset?.change) return;
    const [name, about] = JSON.parse(typingFor?.box === box ? typingFor.sends : box.dataset.change);
    typingFor = null;
    if (box.type === "checkbox") return flowviz.run(name, { about, value: box.checked });
    if (box.value === box.defaultValue) return;
    if (box instanceof HTMLInputElement) box.defaultValue = box.value;
    flowviz.run(name, { about, value: box.value });
  });
  addEventListener("keydown", (event) => {
    const box = event.target;
    if (event.key !== "Escape" || !box.matches?.("input[data-change]") || box.value === box.defaultValue) return;
    event.preventDefault(); // which keeps a dialog open
    box.value = box.defaultValue;
    typingFor = null;
  }, true);
}
