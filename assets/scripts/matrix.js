// In the spillover matrix, the live plot follows the box that has the focus, and arrow keys nudge its value.
{
  const isCoefficient = (target) => target.matches?.("#matrix-table input");

  addEventListener("focusin", ({ target }) => isCoefficient(target) && target.click());
  addEventListener("keydown", (event) => {
    const box = event.target;
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction || !isCoefficient(box)) return;
    const value = Number(box.value.replace(",", "."));
    if (Number.isNaN(value)) return;
    event.preventDefault();
    box.value = String(Number((value + direction * (event.shiftKey ? 1 : 0.1)).toFixed(2)));
    box.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
