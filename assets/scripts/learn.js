// The Learn page: keys that turn the steps, and pointing at a band (see flowviz/web/pages/learn).
{
  const flowviz = window.flowviz;
  const TURNS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -1, PageDown: 1 };
  const CLIMBS = { ArrowDown: -1, ArrowUp: 1 };
  let bands = null;

  flowviz.onData("learn-bands", (sent) => (bands = sent));

  // Each visit to a step asks its question afresh, so a rehearsal gives nothing away.
  addEventListener("hashchange", () => flowviz.set("learn", { guess: null, channels: 2, bump: null }));

  function turn(by) {
    const links = [...document.querySelectorAll("#learn-steps a")];
    const here = Math.max(links.findIndex((link) => link.hash === location.hash), 0);
    if (links[here + by]) location.hash = links[here + by].hash;
  }

  function light(band) {
    const within = Math.min(Math.max(band, 0), bands.levels.length);
    if (within !== flowviz.get("learn", "band")) flowviz.set("learn", { band: within });
  }

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (flowviz.get("place", "page") !== "learn" || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (key === "Escape") return target.blur();
    // A control keeps its arrows. The page keys, which a presenter's remote sends, always turn the step.
    if (key.startsWith("Arrow") && target.closest("input, [role=slider], .surface, dialog")) return;
    if (key in TURNS) turn(TURNS[key]);
    else if (key in CLIMBS && bands && document.getElementById("learn-bands")) {
      light(Math.min(flowviz.get("learn", "band"), bands.levels.length) + CLIMBS[key]);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // After a choice made with the mouse, the arrows should still turn the step.
  addEventListener("click", ({ target, detail }) => {
    if (detail && target.closest?.("#learn .segments")) setTimeout(() => document.activeElement.blur());
  });

  // Where the pointer is in a plot, as fractions of its axes; null outside them.
  function pointerIn(id, { target, clientX, clientY }) {
    const graph = target.closest(`#${id} > div`);
    if (!graph || !flowviz.plotly.size(graph)) return null;
    const box = graph.getBoundingClientRect();
    const [x, y] = flowviz.plotly.axes(graph);
    const across = (clientX - box.x - x.start) / x.length;
    const up = 1 - (clientY - box.y - y.start) / y.length;
    return [across, up].every((part) => part >= 0 && part < 1) ? { across, up, top: y.range[1] } : null;
  }

  const along = (list, fraction) => list[Math.floor(fraction * list.length)];

  function point(event) {
    if (!bands || !event.target.closest?.("#learn-3")) return;
    const [above, beside] = ["learn-sliced", "learn-section"].map((id) => pointerIn(id, event));
    const piece = event.target.closest("#learn-bands > span");
    if (piece) light([...piece.parentElement.children].indexOf(piece));
    if (above) light(along(along(bands.map, above.across), above.up));
    if (!beside) return;
    // In the mountain the pointer is on a slice, and in the sky it is between two levels.
    const height = Math.max(beside.up * beside.top, along(bands.skyline, beside.across));
    light(bands.levels.filter((level) => level < height).length);
  }
  for (const type of ["pointermove", "pointerdown"]) addEventListener(type, point);
}
