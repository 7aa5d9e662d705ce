// Keeps this tab's state, its view, on the server (see flowviz/web/tabs.py).
// Each tab saves under an id of its own. Until the server has a change, a copy waits in the browser.
{
  const flowviz = window.flowviz;
  const PAUSE_MS = 400;
  const RETRY_MS = 1500;
  const LARGEST_PARTING_SAVE = 60_000; // browsers send no more for a page that is closing
  const isRecord = (value) => value?.constructor === Object;
  const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
  let view; // { workspace, id, revision, state }
  let noted; // its state, as text
  let unsaved = false;
  let saving = false;
  let complaint = null;

  // Resolves to null if the server is away.
  flowviz.post = async (path, message, keepalive = false) => {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, keepalive };
    const response = await fetch(path, { ...request, body: JSON.stringify(message) }).catch(() => null);
    if (response?.status === 401) location.reload(); // to the sign-in page
    if (!response || [401, 502, 503, 504].includes(response.status)) return null;
    return response.json().catch(() => ({ refusal: `The server could not do that (error ${response.status}).` }));
  };

  // What a later release adds to the state gets its default in a state that was stored earlier.
  function over(defaults, stored) {
    if (!isRecord(defaults) || !isRecord(stored)) return stored === undefined ? defaults : stored;
    const keys = Object.keys({ ...defaults, ...stored });
    return Object.fromEntries(keys.map((key) => [key, over(defaults[key], stored[key])]));
  }

  // The page and the step are in the URL.
  function lasting() {
    const { page, step, dialog, tab, ...state } = flowviz.state();
    return state;
  }

  const newId = () => [...crypto.getRandomValues(new Uint8Array(8))].map((n) => n.toString(16).padStart(2, "0")).join("");
  const waitingPrefix = (workspace) => `flowviz-unsaved-${workspace}-`;

  function put(storage, key, value) {
    try {
      storage.setItem(key, JSON.stringify(value));
      return true;
    } catch {
      storage.removeItem(key); // it is full, and an old copy would be worse than none
      return false;
    }
  }

  // A duplicated tab gets a copy of the session while the id is still in use; a reloaded one finds it free.
  function remember(free) {
    put(sessionStorage, "flowviz", { ...view, free }) || put(sessionStorage, "flowviz", { ...view, free, state: null });
  }

  async function send(sent) {
    const answer = await flowviz.post("views/save", sent);
    const key = waitingPrefix(sent.workspace) + sent.id;
    const stillWaiting = JSON.parse(localStorage.getItem(key))?.revision;
    if (answer && !answer.refusal && stillWaiting <= sent.revision) localStorage.removeItem(key);
    return answer;
  }

  function noteChange() {
    const text = JSON.stringify(lasting());
    if (!view || text === noted) return;
    noted = text;
    view = { ...view, revision: view.revision + 1, state: JSON.parse(text) };
    unsaved = true;
    remember(false);
    put(localStorage, waitingPrefix(view.workspace) + view.id, view);
    save();
  }

  async function save() {
    if (saving) return;
    saving = true;
    while (view && unsaved) {
      await sleep(PAUSE_MS); // the plots come first
      const sent = view;
      if (!sent) break;
      const answer = await send(sent);
      if (answer?.refusal && answer.refusal !== complaint) flowviz.notify(`This view is not saved yet. ${answer.refusal}`);
      if (answer) complaint = answer.refusal;
      const done = answer && !answer.refusal;
      if (done && sent === view) unsaved = false;
      if (!done) await sleep(RETRY_MS);
    }
    saving = false;
  }

  // What closed tabs left while the server was away, and what open ones are just sending.
  async function sendWaiting(workspace) {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(waitingPrefix(workspace)))) {
      const waiting = JSON.parse(localStorage.getItem(key));
      if (waiting) await send(waiting);
    }
  }

  async function storedState(id) {
    let answer;
    while (!(answer = await flowviz.post("views/open", { id }))) await sleep(RETRY_MS);
    if (answer.refusal) flowviz.notify(answer.refusal);
    return answer.view?.state;
  }

  flowviz.onStart(async ({ workspace, state: defaults }) => {
    const session = JSON.parse(sessionStorage.getItem("flowviz"));
    const own = session?.workspace === workspace ? session : null;
    await sendWaiting(workspace);
    const state = own?.state ?? (await storedState(own?.revision ? own.id : null)) ?? {};
    const { id, revision } = own?.free ? own : { id: newId(), revision: 0 };
    Object.assign(flowviz.state(), over(structuredClone(defaults), state), { tab: id });
    noted = JSON.stringify(lasting());
    view = { workspace, id, revision, state: JSON.parse(noted) };
    remember(false);
    if (own?.chosen) noted = null; // so that it is saved, and new tabs start from it
    flowviz.onChange(noteChange);
    addEventListener("pageshow", () => view && remember(false));
    addEventListener("pagehide", () => {
      if (view) remember(true);
      if (view && unsaved && noted.length < LARGEST_PARTING_SAVE) flowviz.post("views/save", view, true);
    });
  });

  // Goes on from another state under a new id, which leaves the view on show among the earlier ones.
  async function restartFrom(state) {
    if (unsaved) await send(view);
    const { workspace } = view;
    if (!put(sessionStorage, "flowviz", { workspace, state, chosen: true })) {
      return flowviz.notify("This view is too large for the browser to open.");
    }
    view = null;
    location.reload();
  }

  async function leave(path, message) {
    if (unsaved) await send(view);
    if (!(await flowviz.post(path, message))) return flowviz.notify("The server is not answering.");
    view = null;
    sessionStorage.removeItem("flowviz");
    location.reload();
  }

  flowviz.onData("restart-from", restartFrom);
  flowviz.onData("leave-workspace", ({ path, ...message }) => leave(path, message));
}
