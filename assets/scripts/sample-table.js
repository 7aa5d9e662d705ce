// The grid of samples (see pages/samples/table.py). The server makes every change, and the grid shows what
// it answers, but never while a cell is being typed in or a change is still on its way.
{
  const flowviz = window.flowviz;
  const GRID = "sample-grid";
  const natural = new Intl.Collator("en", { numeric: true }).compare;
  let api = null;
  let shown = null; // the table in the grid
  let waiting = null; // a newer one

  (window.dashAgGridFunctions ??= {}).flowvizTheme = (theme) =>
    theme.withParams({
      accentColor: "#1f6fb2", foregroundColor: "#1b2a41", borderColor: "#dfe4ea", headerBackgroundColor: "#f7f9fb",
      fontFamily: "inherit", fontSize: 13, headerFontWeight: 600, rowHeight: 28, headerHeight: 32, spacing: 6,
      columnBorder: true,
    });

  const isMounted = () => api && !api.isDestroyed();
  const names = (table) => table?.columns.map(({ name }) => name);
  const ids = (table) => table?.rows.map(({ id }) => id);
  const searchBox = () => document.getElementById("sample-search");

  const mapsButton = ({ data }) =>
    window.React.createElement("button", { type: "button", className: "link", onClick: () => openMaps(data.id) }, "Maps");

  async function openMaps(id) {
    if (await flowviz.run("open-sample", id)) location.hash = "maps";
  }

  const widthFor = (texts, least) => Math.min(440, Math.max(least, ...texts.map((text) => 50 + 7 * text.length)));

  function columnsOf(table) {
    const conditions = table.columns.map(({ name, order }, at) => ({
      colId: `condition:${name}`,
      headerName: name,
      context: { name, at },
      valueGetter: ({ data }) => data.values[at] ?? "",
      comparator: (a, b) => rankOf(at, a) - rankOf(at, b),
      editable: true,
      initialWidth: widthFor([name, ...order], 130),
    }));
    const width = widthFor(table.rows.map(({ name }) => name), 200);
    return [
      { field: "name", headerName: "Sample", comparator: natural, editable: true, pinned: "left", tooltipField: "name", initialWidth: width },
      { colId: "maps", headerName: "", cellRenderer: mapsButton, sortable: false, resizable: false, width: 60, pinned: "left" },
      ...conditions,
      { field: "events", type: "rightAligned", valueFormatter: ({ value }) => value?.toLocaleString("en") ?? "", getQuickFilterText: () => "", initialWidth: 110 },
      { field: "notes", cellClass: "flagged", tooltipField: "notes", wrapText: true, autoHeight: true, flex: 1, minWidth: 280 },
    ].map((column) => ({ cellDataType: false, ...column }));
  }

  // The server orders each condition's values, so that the table and the plots agree.
  const rankOf = (at, value) => shown.ranks[at]?.get(value) ?? shown.rows.length;

  function catchUp() {
    if (!waiting || !isMounted() || api.getEditingCells().length) return;
    if (flowviz.isActing()) return void setTimeout(catchUp, 50);
    const [before, table] = [shown, waiting];
    waiting = null;
    const isStale = table.experiment !== flowviz.get("focus", "experiment") || table.revision < flowviz.get("revision", "number");
    if (isStale) return; // the painter is asking again
    shown = { ...table, ranks: table.columns.map(({ order }) => new Map(order.map((value, rank) => [value, rank]))) };
    const sameColumns = flowviz.same(names(before), names(table)) && before.experiment === table.experiment;
    if (sameColumns && flowviz.same(ids(before), ids(table))) {
      api.applyTransaction({ update: table.rows.filter((row) => !flowviz.same(row, api.getRowNode(row.id).data)) });
      return;
    }
    api.setGridOption("rowData", table.rows);
    if (!sameColumns) api.setGridOption("columnDefs", columnsOf(table));
    api.refreshClientSideRowModel("filter"); // and sort
    api.refreshCells();
  }

  async function send(action, argument) {
    await flowviz.run(action, argument);
    waiting = null; // it is from before this change
    flowviz.repaint("list-sample-rows");
  }

  function typed({ data, colDef: { context }, newValue }) {
    const text = newValue ?? "";
    const changed = context ? { values: data.values.with(context.at, text) } : { name: text };
    api.applyTransaction({ update: [{ ...data, ...changed }] });
    send("type-in-sample-table", { text, ids: [data.id], column: context?.name ?? null });
  }

  function rowsOnShow() {
    const nodes = [];
    api.forEachNodeAfterFilterAndSort((node) => nodes.push(node));
    return nodes;
  }
  const idsOf = (nodes) => nodes.map(({ id }) => id);
  const ticked = () => idsOf(rowsOnShow().filter((node) => node.isSelected()));

  // The community edition has no clipboard.
  addEventListener("paste", (event) => {
    const cell = isMounted() && document.activeElement.closest(`#${GRID} .ag-cell`) && api.getFocusedCell();
    const text = event.clipboardData.getData("text/plain");
    if (!cell || !text || (api.getEditingCells().length && !/[\t\n]/.test(text))) return;
    event.preventDefault();
    const { context, editable } = cell.column.getColDef();
    if (!editable) return flowviz.notify("Paste on a condition column or on the Sample column.", true);
    api.stopEditing(true);
    const rows = rowsOnShow().slice(cell.rowIndex);
    const fills = Boolean(context) && rows[0].isSelected() && !text.trimEnd().includes("\n");
    send("paste-in-sample-table", { text, ids: fills ? ticked() : idsOf(rows), column: context?.name ?? null, fills });
  });

  addEventListener("copy", (event) => {
    const cell = document.activeElement.matches(`#${GRID} .ag-cell`) && document.activeElement;
    if (!cell) return;
    event.preventDefault();
    event.clipboardData.setData("text/plain", cell.textContent);
  });

  addEventListener("input", ({ target }) => {
    if (target !== searchBox()) return;
    if (isMounted()) api.setGridOption("quickFilterText", target.value);
  });

  addEventListener("click", ({ target }) => {
    if (target.id === "remove-ticked" && isMounted()) send("remove-ticked-samples", ticked());
  });

  flowviz.onMount(async (root) => {
    if (root.id !== "page-samples") return;
    flowviz.setChildren("sample-searcher", [
      { type: "input", props: { id: "sample-search", type: "search", placeholder: "Search", "aria-label": "Search the samples" } },
    ]);
    api = await window.dash_ag_grid.getApiAsync(GRID);
    shown = null;
    api.addEventListener("cellEditRequest", typed);
    api.addEventListener("cellEditingStopped", () => setTimeout(catchUp));
    api.addEventListener("cellKeyDown", ({ event, column, data }) => {
      if (event.key === "Enter" && column.getColId() === "maps") openMaps(data.id);
    });
    catchUp();
  });

  flowviz.onData("sampleTable", (table) => {
    waiting = table;
    catchUp();
  });
}
