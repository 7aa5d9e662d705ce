// Keeps one request in flight for each painter, the latest view winning, and paints the answers.
// See wiring/painters.py.
{
  const flowviz = window.flowviz;
  const REST_MS = 220;
  const painters = new Map();
  let sent = 0;
  let sliding = false;
  let restTimer = null;
  let ahead = {}; // sections as they are about to be

  const at = ([id, ...keys]) => flowviz.dig(ahead[id] ?? flowviz.at([id]), keys);
  const wanted = (painter) => JSON.stringify([painter.repeats, ...painter.watches.map(at)]);
  const isStale = (painter) => painter.asked !== wanted(painter) && flowviz.holds(painter.when);
  const isDue = (painter) => !painter.number && isStale(painter);
  const mounted = () => [...painters.values()].filter(({ id }) => document.getElementById(`${id}-painter`));

  // Gives a request, whose number the answer will bring back.
  function begin(painter) {
    painter.asked = wanted(painter);
    painter.unwatch = flowviz.watchForFailure(`${painter.id}-painter`, () => {
      painter.number = painter.asked = null;
      catchUp();
    });
    painter.number = ++sent;
    return { number: sent, view: { ...flowviz.wholeView(), ...ahead } };
  }

  const request = (painter) => window.dash_clientside.set_props(`${painter.id}-request`, { data: begin(painter) });

  flowviz.requestPainting = (terms, ...values) => {
    if (values.at(-1) === undefined) {
      painters.get(terms.id)?.unwatch?.();
      painters.set(terms.id, { ...terms, repeats: 0 }); // it has never asked since it was mounted
    }
    const painter = painters.get(terms.id);
    const asked = !painter.settled && isDue(painter) ? begin(painter) : window.dash_clientside.no_update;
    restLater();
    return asked;
  };

  flowviz.applyPainting = async (id, answer) => {
    const painter = painters.get(id);
    if (!answer || answer.number !== painter.number) return;
    painter.unwatch();
    const { text, html, data, changes, refusal, again_in: againIn } = JSON.parse(answer.rest);
    if (sliding && painter.asked !== wanted(painter)) await askWhilePainting(painter);
    try {
      if (painter.region) flowviz.showRefusal(painter.region, refusal);
      Object.entries(text).forEach(([key, words]) => flowviz.setText(key, words));
      Object.entries(html).forEach(([key, children]) => flowviz.setChildren(key, children));
      await Promise.all(Object.entries(answer.plots).map(([key, figure]) => flowviz.paint(key, figure)));
      flowviz.change(changes);
      flowviz.deliver(data);
      if (againIn) setTimeout(() => flowviz.repaint(id), 1000 * againIn);
    } finally {
      if (painter.number === answer.number) painter.number = null;
      catchUp();
    }
  };

  // So that the server works on a drag's next picture while this one is painted. Dash sends after a timeout.
  async function askWhilePainting(painter) {
    painter.number = null;
    catchUp();
    await new Promise((resume) => setTimeout(resume));
  }

  // Ask again although the view is the same.
  flowviz.repaint = (id) => {
    if (painters.has(id)) painters.get(id).repeats += 1;
    catchUp();
  };

  // For sections that a callback is about to return: asks a round of callbacks before `requestPainting` could.
  flowviz.requestAhead = (sections) => {
    const before = ahead;
    ahead = { ...before, ...sections };
    mounted().filter((painter) => !painter.settled && !painter.when.length && isDue(painter)).forEach(request);
    ahead = before;
  };

  // The sections as a slider that is being dragged would leave them, or null once it is let go.
  flowviz.followDrag = (sections) => {
    [sliding, ahead] = [sections !== null, sections ?? {}];
    catchUp();
  };

  function catchUp() {
    mounted().filter((painter) => !painter.settled && isDue(painter)).forEach(request);
    restLater();
  }

  function restLater() {
    clearTimeout(restTimer);
    if (!sliding && !mounted().some((painter) => painter.number && !painter.settled)) restTimer = setTimeout(rest, REST_MS);
    flowviz.showBusy();
  }

  // Slow painting goes a piece at a time, so that a control that moves again gets in between.
  function rest() {
    if (flowviz.hasPreviews()) {
      flowviz.finishOnePreview();
      restTimer = setTimeout(rest);
    } else mounted().filter(isDue).forEach(request);
    flowviz.showBusy();
  }

  flowviz.showBusy = () => {
    const painting = flowviz.hasPreviews() || mounted().some((painter) => painter.number || isStale(painter));
    const busy = String(flowviz.isActing() || painting);
    if (document.body.ariaBusy !== busy) document.body.ariaBusy = busy;
  };
}
