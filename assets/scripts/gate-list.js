// Renaming and deleting the selected population, and undo for every change to the gates.
{
  const flowviz = window.flowviz;
  const PATH = "view.plane.selection";
  const MOST_UNDONE = 100;
  const past = [];
  const future = [];
  let present = null;
  let names = {};
  let renaming = null;
  const nameBox = flowviz.element("input", { id: "gate-name", ariaLabel: "Name of the selected population", maxLength: 200 });

  function showName() {
    if (document.activeElement !== nameBox) nameBox.value = names[flowviz.get("gating.selected")] ?? "";
  }

  flowviz.offerRename = () => {
    const selected = flowviz.get("gating.selected");
    nameBox.value = flowviz.get(`${PATH}.gates.gates`).find((gate) => gate.id === selected).name;
    nameBox.focus();
    nameBox.select();
  };

  nameBox.onfocus = () => (renaming = flowviz.get("gating.selected"));
  nameBox.onchange = () => flowviz.run("rename-gate", { id: renaming, name: nameBox.value });
  nameBox.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") document.getElementById(`map-${flowviz.get("view.rule")}`).focus();
  });

  function travel(from, to) {
    if (!from.length) return;
    to.push(present);
    present = from.pop();
    flowviz.set({ [PATH]: present, "gating.selected": null });
  }

  const commands = {
    undo: () => travel(past, future),
    redo: () => travel(future, past),
    "delete-gate": () => flowviz.get("gating.selected") && flowviz.run("delete-gate", flowviz.get("gating.selected")),
  };

  flowviz.onChange(() => {
    const selection = structuredClone(flowviz.get(PATH));
    if (present && JSON.stringify(selection.gates) !== JSON.stringify(present.gates)) {
      past.push(present);
      past.splice(0, past.length - MOST_UNDONE);
      future.length = 0;
    }
    present = selection;
    document.getElementById("undo").disabled = !past.length;
    document.getElementById("redo").disabled = !future.length;
    showName();
  });

  flowviz.onData("names", (given) => {
    names = given;
    showName();
  });
  flowviz.onStart(() => document.getElementById("gate-name-holder").append(nameBox));

  addEventListener("click", ({ target }) => Object.hasOwn(commands, target.id) && commands[target.id]());
  addEventListener("keydown", (event) => {
    if (!flowviz.holds("page=maps & !dialog")) return;
    if (event.key === "Escape") flowviz.set({ gating: { tool: null, selected: null } });
    const untouchedName = event.target === nameBox && nameBox.value === names[renaming];
    if (event.target.matches("input:is([type=text], [type=number], [type=search], :not([type]))") && !untouchedName) return;
    if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z") {
      event.preventDefault();
      commands[event.shiftKey ? "redo" : "undo"]();
    }
    const onGates = event.target.closest(".plot, #populations");
    if (onGates && ["Delete", "Backspace"].includes(event.key)) commands["delete-gate"]();
  });
}
