// Finds the size at which a surface's box fills its plot. Plotly would draw it alike in a card of any shape.
{
  const flowviz = window.flowviz;
  const HALF_VIEW = Math.tan(Math.PI / 8); // Plotly's camera sees 45° from top to bottom
  // How far labels reach from their edge, in pixels.
  const FLOOR_LABELS = { numbers: 36, title: 70, halfTitle: 54 };
  const HEIGHT_LABELS = { numbers: 36, title: 0, halfTitle: 0 };
  const STRETCHES = [0.7, 0.85, 1, 1.15]; // of the box's usual height
  const LOOK_AT = Array.from({ length: 16 }, (_, step) => -0.04 * step);

  const dot = (a, b) => a.reduce((sum, part, i) => sum + part * b[i], 0);
  const unit = (vector) => vector.map((part) => part / Math.hypot(...vector));

  // Gives a function from a point in the scene to pixels right of, and above, the plot's middle.
  function projector(eye, lookAt, plotHeight, isFlat) {
    const [x, y, z] = unit([-eye[0], -eye[1], lookAt - eye[2]]);
    const right = unit([y, -x, 0]);
    const up = [right[1] * z, -right[0] * z, right[0] * y - right[1] * x];
    return (point) => {
      const offset = point.map((part, i) => part - eye[i]);
      const scale = plotHeight / 2 / (isFlat ? 1 : HALF_VIEW * dot(offset, [x, y, z]));
      return [scale * dot(offset, right), scale * dot(offset, up)];
    };
  }

  // The floor's four corners in order round it, then the four above them.
  const corners = (side, height) =>
    [-0.5, 0.5].flatMap((z) => [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(([x, y]) => [x * side, y * side, z * height]));

  // The outer points of the numbers and the title that Plotly writes beside an edge, away from `inside`.
  function labelsOf([from, to], inside, reach) {
    const middle = from.map((at, i) => (at + to[i]) / 2);
    const along = unit(to.map((at, i) => at - from[i]));
    const side = Math.sign(dot([along[1], -along[0]], middle.map((at, i) => at - inside[i])));
    const moved = ([x, y], out, on = 0) => [x + side * out * along[1] + on * along[0], y - side * out * along[0] + on * along[1]];
    const title = [-1, 1].map((end) => moved(middle, reach.title, end * reach.halfTitle));
    return [moved(from, reach.numbers), moved(to, reach.numbers), ...title];
  }

  // All that must be in view, from the box's corners as they are `seen`.
  function outline(seen) {
    const floor = seen.slice(0, 4);
    const inside = [0, 1].map((i) => (floor[0][i] + floor[2][i]) / 2);
    const [left, front] = [0, 1].map((i) => floor.findIndex((at) => floor.every((other) => at[i] <= other[i])));
    const near = [1, 3].flatMap((turn) => labelsOf([floor[front], floor[(front + turn) % 4]], inside, FLOOR_LABELS));
    return [...seen, ...near, ...labelsOf([seen[left], seen[left + 4]], inside, HEIGHT_LABELS)];
  }

  const span = (points, i) => Math.max(...points.map((at) => at[i])) - Math.min(...points.map((at) => at[i]));

  // The box's side and height, and the height that the camera looks at, that cover most of the plot.
  // `usual` is the scene as the server first sent it, so that turning it does not change its size.
  flowviz.fitSurface = ({ width, height, scene }, usual) => {
    const fits = ([x, y]) => Math.abs(x) < width / 2 && Math.abs(y) < height / 2;
    const { x, y, z } = usual.camera.eye;
    let best = { side: 1, height: usual.aspectratio.z, lookAt: usual.camera.center.z, area: 0 };
    for (const lookAt of LOOK_AT) {
      const project = projector([x, y, z], lookAt, height, scene.camera.projection.type === "orthographic");
      for (const tall of STRETCHES.map((stretch) => stretch * usual.aspectratio.z)) {
        const seen = (side) => corners(side, tall * side).map(project);
        let side = 0;
        for (let step = 1; step > 0.01; step /= 2) if (outline(seen(side + step)).every(fits)) side += step;
        const area = span(seen(side), 0) * span(seen(side), 1);
        if (area > best.area) best = { side, height: tall * side, lookAt, area };
      }
    }
    return best;
  };
}
