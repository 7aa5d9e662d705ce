// The spillover matrix as a heat map whose cells can be typed in.
{
  const { element, onData, run, refresh } = window.flowviz;

  function cell(percent, row, column, names) {
    const input = element("input", {
      id: `spill-${row}-${column}`,
      inputMode: "decimal",
      value: String(Number(percent.toFixed(2))),
      disabled: row === column,
      ariaLabel: `${names[row]} into ${names[column]}, percent`,
    });
    // A square root, because a few percent already matter.
    const strength = row === column ? 0 : Math.sqrt(Math.min(Math.abs(percent) / 100, 1));
    input.style.background = `rgb(${percent < 0 ? "196 81 10" : "31 111 178"} / ${strength})`;
    input.style.color = strength > 0.7 ? "#fff" : "";
    input.onchange = async () => {
      const typed = Number(input.value.replace(",", ".").replace("%", ""));
      if (!(await run("edit-matrix", { row, column, percent: typed }))) refresh("matrix");
    };
    return element("td", {}, input);
  }

  onData("matrix", (matrix) => {
    const holder = document.getElementById("matrix-table");
    if (!matrix) return holder.replaceChildren();
    const { names, labels, percents } = matrix;
    const heading = (scope, text) => element("th", { scope }, element("span", {}, text));
    const rows = percents.map((values, row) =>
      element(
        "tr",
        {},
        heading("row", `${labels[row]} ${names[row]}`.trim()),
        ...values.map((percent, column) => cell(percent, row, column, names)),
      ),
    );
    const head = element("tr", {}, element("td"), ...names.map((name) => heading("col", name)));
    const editing = holder.contains(document.activeElement) && document.activeElement;
    const table = element("table", { className: "matrix" }, head, ...rows);
    // The focus stays in the cell that the user has moved on to.
    const twin = editing && table.querySelector(`#${editing.id}`);
    holder.replaceChildren(table);
    if (!twin) return;
    twin.focus();
    twin.select();
  });
}
