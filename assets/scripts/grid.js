// Fills the comparison's grid a few tiles at a time, and only where it is in view.
{
  const flowviz = window.flowviz;
  const TILES_AT_ONCE = 6;
  const inView = new Set();
  let current = null;
  let asking = false;

  function askForMore() {
    const stale = [...document.querySelectorAll("#tiles > .stale")].filter((tile) => inView.has(tile));
    if (asking || !stale.length) return;
    asking = true;
    flowviz.set("tiles", { ...current, ids: stale.slice(0, TILES_AT_ONCE).map(({ dataset }) => dataset.sample) });
  }

  const watcher = new IntersectionObserver((entries) => {
    entries.forEach(({ target, isIntersecting }) => inView[isIntersecting ? "add" : "delete"](target));
    askForMore();
  }, { scrollMargin: "300px" });

  function tileFor(id) {
    const tile = document.getElementById(`tile-${id}`) ?? flowviz.element("section", { id: `tile-${id}` });
    tile.className = "card tile stale";
    tile.dataset.sample = id;
    watcher.observe(tile);
    return tile;
  }

  flowviz.onData("grid", (grid) => {
    const holder = document.getElementById("tiles");
    if (!holder) return;
    [current, asking] = [grid, false];
    watcher.disconnect();
    inView.clear();
    holder.replaceChildren(...grid.ids.map(tileFor));
    holder.style.setProperty("--tile", grid.ids.length > 12 ? "190px" : grid.ids.length > 4 ? "250px" : "330px");
  });

  flowviz.onData("tiles", ({ grid, ids }) => {
    if (grid !== current?.grid) return;
    ids.forEach((id) => document.getElementById(`tile-${id}`)?.classList.remove("stale"));
    asking = false;
    askForMore();
  });
}
