// A tab's life: what it starts from, where its address points, and its heartbeat (see flowviz/web/session.py).
{
  const flowviz = window.flowviz;
  const KEY = "flowviz-view";
  const SILENCE_MS = 3000;
  const AWAY = "The server is not answering. Trying again…";
  let sections = null; // the ids of those to keep for a reload
  let lastBeat = performance.now();
  let wasAway = false;

  const hasStarted = () => Boolean(document.querySelector(".frame"));

  flowviz.keptView = (ids) => {
    sections = ids;
    return JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  };

  function keepView() {
    if (!sections || !hasStarted()) return;
    sessionStorage.setItem(KEY, JSON.stringify(Object.fromEntries(sections.map((id) => [id, flowviz.at([id])]))));
  }
  addEventListener("pagehide", keepView);

  function startAfresh() {
    sections = null;
    sessionStorage.removeItem(KEY);
    location.reload();
  }
  flowviz.onData("start-afresh", startAfresh);
  flowviz.onData("go-to", (hash) => (location.hash = hash));

  flowviz.placeOf = (pages, hash) => {
    const [page, step = null] = (hash ?? "").slice(1).split("/");
    return pages.includes(page) ? { page, step } : { page: pages[0], step: null };
  };

  // A page is mounted when its name changes, and not for another step of it.
  flowviz.ifChanged = (field, section, before) => {
    const name = section?.[field] ?? "";
    return name === (before ?? "") ? window.dash_clientside.no_update : name;
  };

  flowviz.hearBeat = ({ behind, shut_out: shutOut, complaint }) => {
    if (shutOut) return startAfresh();
    lastBeat = performance.now();
    flowviz.setText("connection", complaint);
    if (wasAway) flowviz.run("refresh");
    else if (behind && !flowviz.isActing()) flowviz.run("catch-up");
    wasAway = false;
  };

  // A failed callback tells a script nothing, so after a silence this asks why.
  async function explainSilence() {
    if (!document.hidden && performance.now() - lastBeat > SILENCE_MS) {
      const request = { method: "HEAD", redirect: "manual", signal: AbortSignal.timeout(2 * SILENCE_MS) };
      const answer = await fetch(".", request).catch(() => null);
      if (answer?.type === "opaqueredirect") return startAfresh(); // to the sign-in page
      if (!answer?.ok) {
        wasAway = true;
        flowviz.setText("connection", AWAY);
        if (!hasStarted()) return setTimeout(() => location.reload(), SILENCE_MS);
      }
    }
    setTimeout(explainSilence, 1000);
  }
  explainSilence();

  // A hidden tab is no visit.
  document.addEventListener("visibilitychange", () => {
    keepView();
    lastBeat = performance.now();
    if (hasStarted()) window.dash_clientside.set_props("heartbeat", { disabled: document.hidden });
  });

  flowviz.onMount((root) => root.matches("dialog") && root.showModal());
  // Escape closes a dialog without asking.
  addEventListener("close", ({ target }) => {
    if (flowviz.get("dialog", "name") === target.id) flowviz.set("dialog", { name: null });
  }, true);

  addEventListener("keydown", (event) => {
    const { target, key, ctrlKey, metaKey, shiftKey } = event;
    if (!(ctrlKey || metaKey) || key.toLowerCase() !== "z") return;
    const untouched = target.matches("[data-change]") && target.value === target.defaultValue;
    if (target.matches("textarea, input:is([type=text], [type=search], :not([type]))") && !untouched) return;
    event.preventDefault();
    if (shiftKey) flowviz.run("redo");
    else flowviz.run("undo");
  });
}
