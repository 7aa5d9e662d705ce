// Keys for the selected population and for stepping through tubes, and the offer to name a new gate.
{
  const flowviz = window.flowviz;
  let toName = null;
  let inView = null; // the selected population, once the tree has been scrolled to it

  flowviz.offerRename = () => {
    toName = flowviz.get("gating", "selected");
    flowviz.repaint("list-populations");
  };

  flowviz.onData("name-gate", flowviz.offerRename);

  flowviz.onData("gate-named", (key) => {
    if (key !== inView) document.getElementById(`population-${key}`)?.scrollIntoView({ block: "nearest" });
    inView = key;
    if (!key || key !== toName) return;
    toName = null;
    document.getElementById("gate-name").focus();
    document.getElementById("gate-name").select();
  });

  const STEPS = { PageUp: "previous-tube", "[": "previous-tube", PageDown: "next-tube", "]": "next-tube" };

  addEventListener("keydown", (event) => {
    const button = document.getElementById(STEPS[event.key]);
    const isTaken = event.target.closest?.("input[type=text], textarea, [role=slider], .dash-dropdown-content, dialog");
    // AltGr, which many keyboards need for a bracket, counts as Ctrl and Alt together.
    if (!button || isTaken || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    event.preventDefault();
    if (!event.repeat || !flowviz.isActing()) button.click(); // a held key stops when it is let go
  });

  addEventListener("keydown", ({ key, target }) => {
    const map = document.getElementById(`map-${flowviz.get("contours", "rule")}`);
    if (!map || flowviz.get("dialog", "name")) return;
    if (target.id === "gate-name" && ["Enter", "Escape"].includes(key)) return map.focus();
    if (key === "Escape") flowviz.set("gating", { tool: null, selected: null });
    const selected = flowviz.get("gating", "selected");
    if (selected && target.closest(".plot, #populations") && ["Delete", "Backspace"].includes(key)) {
      flowviz.run("delete-gate", selected);
    }
  });
}
