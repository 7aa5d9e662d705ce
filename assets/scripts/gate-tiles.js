// Puts a gate layer on each tile of the Review page, so that the gate can be dragged there.
{
  const flowviz = window.flowviz;
  const { move, nudge, render, show } = flowviz.gateLayer;
  const layers = new WeakMap(); // by the element that holds a tile's plot
  const resizer = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (!target.isConnected) resizer.unobserve(target);
      else if (contentRect.width) render(layers.get(target));
    }
  });

  function axesOf({ holder, node, bounds }) {
    const [frame, origin] = [holder.querySelector(".plot-frame"), node].map((each) => each.getBoundingClientRect());
    return [[frame.x - origin.x, frame.width], [frame.y - origin.y, frame.height]].map(([start, length], upright) => {
      const [first, last] = upright ? bounds[1].toReversed() : bounds[0];
      return {
        start,
        length,
        toPixel: (position) => start + (length * (position - first)) / (last - first),
        toPosition: (pixel) => first + ((pixel - start) / length) * (last - first),
      };
    });
  }

  function layerOn(holder) {
    const layer = {
      holder,
      node: holder.querySelector(".gate-layer"),
      sketchesSent: 0,
      axes: () => axesOf(layer),
      isSelected: () => true,
      async submit(gate, sketch) {
        layer.sketchesSent += 1;
        await move("reshape-on-tile", gate, { sketch, axes: layer.settings });
        layer.sketchesSent -= 1;
        flowviz.repaint("lay-out-review"); // which clears the draft, whatever came of it
      },
    };
    holder.addEventListener("keydown", (event) => nudge(layer, event));
    layers.set(holder, layer);
    return layer;
  }

  flowviz.onData("tile-gates", (tiles) => {
    for (const [sample, { gates, bounds, axes }] of Object.entries(tiles)) {
      const holder = document.getElementById(`tile-${sample}`)?.querySelector(".tile-plot");
      if (!holder) continue;
      const layer = Object.assign(layers.get(holder) ?? layerOn(holder), { bounds, settings: axes });
      if (layer.sketchesSent) render(layer); // these gates are behind already
      else show(layer, gates);
      resizer.observe(holder);
    }
  });
}
