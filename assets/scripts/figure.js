// Dragging on the figure's preview: a gate's label to a new place, or a whole part to another's position.
// See pages/results/figure.py.
{
  const flowviz = window.flowviz;
  const LEAST_DRAG = 4; // pixels
  const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const clamp = (fraction) => Math.min(Math.max(fraction, 0), 1);
  const parts = () => [...document.querySelectorAll(".sheet-part")];
  const partAt = (x, y) => document.elementsFromPoint(x, y).find((node) => node.matches(".sheet-part"));
  let drag = null;

  // Sends where the label's box now lies, in fractions of its plot.
  async function sendLabel(label) {
    const [about, [left, top, width, height]] = JSON.parse(label.dataset.label);
    const paper = label.parentNode.getBoundingClientRect();
    const box = label.getBoundingClientRect();
    const x = ((box.x + box.width / 2 - paper.x) / paper.width - left) / width;
    const y = ((box.y + box.height / 2 - paper.y) / paper.height - top) / height;
    if (!(await flowviz.run("drag-figure-label", { ...about, place: [clamp(x), clamp(1 - y)] }))) label.style.translate = "";
  }

  addEventListener("pointerdown", ({ target, clientX, clientY, button }) => {
    if (button !== 0 || !target.matches?.(".sheet-label, .sheet-part")) return;
    const [x = 0, y = 0] = target.style.translate.split(" ").filter(Boolean).map(parseFloat);
    drag = { target, x: clientX - x, y: clientY - y, moved: false };
  });

  addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!drag) return;
    const [across, down] = [clientX - drag.x, clientY - drag.y];
    drag.moved ||= Math.hypot(across, down) > LEAST_DRAG;
    if (drag.moved) drag.target.style.translate = `${across}px ${down}px`;
  });

  addEventListener("pointerup", ({ clientX, clientY }) => {
    const { target, moved } = drag ?? {};
    drag = null;
    if (!moved) return;
    if (target.matches(".sheet-label")) return sendLabel(target);
    target.style.translate = "";
    const position = parts().indexOf(partAt(clientX, clientY));
    if (position >= 0) flowviz.run("move-figure-item", [target.dataset.item, position]);
  });

  addEventListener("pointercancel", () => {
    if (drag) drag.target.style.translate = "";
    drag = null;
  });

  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!STEPS[key] || !target.matches?.(".sheet-label")) return;
    event.preventDefault();
    event.stopPropagation(); // arrows also step through the tubes
    const [x = 0, y = 0] = target.style.translate.split(" ").filter(Boolean).map(parseFloat);
    target.style.translate = `${x + LEAST_DRAG * STEPS[key][0]}px ${y + LEAST_DRAG * STEPS[key][1]}px`;
    sendLabel(target);
  }, true);
}
