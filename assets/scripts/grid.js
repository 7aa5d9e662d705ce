// Fills a grid of tubes a few tiles at a time, and only where it is in view. See flowviz/web/tiles.py.
{
  const flowviz = window.flowviz;
  const TILES_AT_ONCE = 6;
  const inView = new Set();
  let current = null;
  let asking = false;

  function askForMore() {
    const stale = [...document.querySelectorAll(".tiles > .stale")].filter((tile) => inView.has(tile));
    if (asking || !stale.length) return;
    asking = true;
    flowviz.set("tiles", { ...current, ids: stale.slice(0, TILES_AT_ONCE).map(({ dataset }) => dataset.sample) });
  }

  const watcher = new IntersectionObserver((entries) => {
    entries.forEach(({ target, isIntersecting }) => inView[isIntersecting ? "add" : "delete"](target));
    askForMore();
  }, { scrollMargin: "300px" });

  function tileFor(id) {
    const tile = document.getElementById(`tile-${id}`) ?? flowviz.element("section", { id: `tile-${id}`, tabIndex: -1 });
    tile.className = "card tile stale";
    tile.dataset.sample = id;
    watcher.observe(tile);
    return tile;
  }

  flowviz.onData("grid", ({ tiles, holder: holderId, headings, width }) => {
    const holder = document.getElementById(holderId);
    if (!holder) return;
    [current, asking] = [tiles, false];
    watcher.disconnect();
    inView.clear();
    const heading = (id) => (Object.hasOwn(headings, id) ? [flowviz.element("h3", {}, headings[id])] : []);
    const children = tiles.ids.flatMap((id) => [...heading(id), tileFor(id)]);
    const order = JSON.stringify([tiles.ids, headings]);
    // Putting a tile back where it was would end a drag on it.
    if (holder.order !== order) holder.replaceChildren(...children);
    holder.order = order;
    holder.style.setProperty("--tile", `${width}px`);
  });

  // A button with `data-tiles` goes to each of those tubes' tiles in turn.
  let lastShown = null;
  let sought = null; // tiles grow as they are painted, so this one is kept in view until the user moves on
  const showSought = () => sought?.scrollIntoView({ block: "center" });
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (sought = null), true);
  addEventListener("click", ({ target }) => {
    if (!target.dataset?.tiles) return;
    const ids = JSON.parse(target.dataset.tiles);
    lastShown = ids[(ids.indexOf(lastShown) + 1) % ids.length];
    sought = document.getElementById(`tile-${lastShown}`);
    sought?.focus({ preventScroll: true });
    showSought();
  });

  flowviz.onData("tiles", ({ grid, ids }) => {
    if (grid !== current?.grid) return;
    ids.forEach((id) => document.getElementById(`tile-${id}`)?.classList.remove("stale"));
    asking = false;
    showSought();
    askForMore();
  });
}
