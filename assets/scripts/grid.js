// Fills the comparison's grid a few tiles at a time, and stops when the view has moved on.
{
  const flowviz = window.flowviz;
  const TILES_AT_ONCE = 6;
  const REQUESTS_AT_ONCE = 2;
  let current = null;

  flowviz.onData("grid", async (grid) => {
    current = grid;
    const [holder, bar] = ["tiles", "compare-progress"].map((id) => document.getElementById(id));
    const tile = (id) => document.getElementById(`tile-${id}`) ?? flowviz.element("section", { id: `tile-${id}` });
    holder.replaceChildren(...grid.ids.map((id) => Object.assign(tile(id), { className: "card tile stale" })));
    holder.style.setProperty("--tile", grid.ids.length > 12 ? "190px" : grid.ids.length > 4 ? "250px" : "330px");
    Object.assign(bar, { max: grid.ids.length, value: 0, hidden: false });
    const waiting = [...grid.ids];

    async function work() {
      while (waiting.length && current === grid) {
        const ids = waiting.splice(0, TILES_AT_ONCE);
        const { html = {}, refusal } = await flowviz.ask("tiles", { plane: grid.plane, ids });
        if (current !== grid) return;
        if (refusal) flowviz.showRefusal("grid", refusal);
        for (const [id, parts] of Object.entries(html)) {
          flowviz.setChildren(id, parts);
          document.getElementById(id).classList.remove("stale");
        }
        bar.value += ids.length;
      }
    }

    await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work)).catch(() => flowviz.refresh("grid"));
    if (current === grid) bar.hidden = true;
  });
}
