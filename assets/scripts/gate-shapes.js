// How each kind of gate is drawn and dragged. Points are in pixels, and stand for what they do in a
// Sketch (see flowviz/analysis/gate_sketches.py).
{
  const closed = (points) => [[...points, points[0]]];
  const corners = ([[x0, y0], [x1, y1]]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
  const withPoint = (points, index, point) => points.map((old, i) => (i === index ? point : old));
  const MOST_CORNERS = 60;
  const HANDLE_GAP = 20; // pixels along a traced line

  const ringsOf = (points, sizes) => {
    let start = 0;
    return (sizes ?? [points.length]).map((size) => points.slice(start, (start += size)));
  };

  // How far along a closed line each of its points lies, and then its whole length.
  function lengthsAlong(ring) {
    let length = 0;
    const [line] = closed(ring);
    return line.map(([x, y], i) => (length += i && Math.hypot(x - line[i - 1][0], y - line[i - 1][1])));
  }

  // A traced contour has too many points to drag singly, so a handle pulls its neighbours along with it.
  function pullingHandles(rings) {
    return rings.flatMap((ring) => {
      const along = lengthsAlong(ring);
      const length = along.pop();
      const count = Math.min(Math.max(Math.round(length / HANDLE_GAP), 3), 24);
      const chosen = new Set(Array.from({ length: count }, (_, i) => along.findLastIndex((at) => at <= (i * length) / count)));
      return [...chosen].map((held) => {
        const pull = (i) => {
          const apart = Math.abs(along[i] - along[held]);
          const reach = Math.min(apart, length - apart) / ((1.5 * length) / count || 1);
          return reach < 1 ? Math.cos((reach * Math.PI) / 2) ** 2 : 0;
        };
        const pulled = (to) => ring.map((point, i) => point.map((at, axis) => at + pull(i) * (to[axis] - ring[held][axis])));
        return { at: ring[held], small: true, drag: (to) => rings.flatMap((each) => (each === ring ? pulled(to) : each)) };
      });
    });
  }

  const isTraced = (points) =>
    points.length > MOST_CORNERS || (points.length > 16 && lengthsAlong(points).at(-1) < 10 * points.length);

  // `lines` is the outline. `handles` are places that can be dragged, each with the points that result.
  // `drawn` makes the points from a drag. `box` is the plot: [[left, top], [right, bottom]].
  // `along` is the axis that a range limits, and `rings` the number of points in each ring of a contour gate.
  window.flowviz.gateShapes = {
    rectangle: {
      drawn: (start, end) => [start, end],
      lines: (points) => closed(corners(points)),
      handles: (points) =>
        corners(points).map((at, i, all) => ({ at, drag: (to) => [all[(i + 2) % 4], to] })),
    },
    range: {
      drawn: (start, end) => [start, end],
      lines: (points, box, { along }) => closed(corners(box.map((edge, i) => withPoint(edge, along, points[i][along])))),
      handles: (points, box, { along }) =>
        points.map((point, i) => ({
          at: withPoint([(box[0][0] + box[1][0]) / 2, (box[0][1] + box[1][1]) / 2], along, point[along]),
          drag: (to) => withPoint(points, i, to),
        })),
    },
    quadrant: {
      drawn: (_, end) => [end],
      lines: ([[x, y]], [[left, top], [right, bottom]]) => [[[x, top], [x, bottom]], [[left, y], [right, y]]],
      handles: ([at]) => [{ at, drag: (to) => [to] }],
    },
    polygon: {
      drawn: (start, end) => corners([start, end]),
      lines: (points, _, { rings }) => ringsOf(points, rings).flatMap(closed),
      handles: (points, _, { rings }) =>
        rings || isTraced(points)
          ? pullingHandles(ringsOf(points, rings))
          : points.flatMap((at, i) => {
              const next = points[(i + 1) % points.length];
              const removed = points.length > 3 && points.toSpliced(i, 1);
              return [
                { at: [(at[0] + next[0]) / 2, (at[1] + next[1]) / 2], drag: (to) => points.toSpliced(i + 1, 0, to), small: true },
                { at, drag: (to) => withPoint(points, i, to), removed },
              ];
            }),
    },
    ellipse: {
      drawn([x0, y0], [x1, y1]) {
        const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
        return [[x, y], [x1, y], [x, y1]];
      },
      lines: ([[x, y], [ax, ay], [bx, by]]) => [
        Array.from({ length: 65 }, (_, step) => {
          const [cos, sin] = [Math.cos((step * Math.PI) / 32), Math.sin((step * Math.PI) / 32)];
          return [x + cos * (ax - x) + sin * (bx - x), y + cos * (ay - y) + sin * (by - y)];
        }),
      ],
      // Dragging the end of one radius turns the other with it.
      handles: ([[x, y], ...ends]) =>
        ends.map((at, i) => ({
          at,
          drag([tx, ty]) {
            const [ox, oy] = ends[1 - i];
            const ratio = Math.hypot(ox - x, oy - y) / (Math.hypot(tx - x, ty - y) || 1);
            return [[x, y], [tx, ty], [x - ratio * (ty - y), y + ratio * (tx - x)]];
          },
        })),
    },
  };
}
