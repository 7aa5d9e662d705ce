"""A run as strips over time: the flow rate, and each channel's median, with the flagged stretches shaded."""

import numpy as np

from flowviz.analysis.run_traces import RunTraces
from flowviz.cytometry.runs.steadiness import Run
from flowviz.cytometry.scales import Floats, Linear
from flowviz.cytometry.ticks import Ticks
from flowviz.figures import palette
from flowviz.figures.description import DrawnAxis
from flowviz.figures.screen.parts import Json, node

SIDE = 1000  # SVG units along each side of a strip, which the page stretches
LEAST_HEIGHT = 0.15  # of a channel's axis, so that a tight signal's noise does not fill its strip
LABEL_GAP = 0.24  # of a strip's height


def rate_strip(traces: RunTraces, run: Run) -> list[Json]:
    """The rate, if the file tells the time, and the axis that all strips share."""
    x = _time_axis(traces, run)
    marks = [
        node("span", label, style={"left": f"{100 * at:.2f}%"})
        for at, label in zip(x.fractions(x.ticks.major).tolist(), x.ticks.labels, strict=True)
    ]
    ruler = node("div", node("h4", x.title), node("div", *marks), className="run-ruler")
    if traces.rates is None:
        return [ruler]
    top = 1.08 * max(float(traces.rates.max()), 1e-9)
    y = DrawnAxis(f"Events per {'second' if run.unit == 's' else 'tick'}", (0, top), Linear().ticks(0, top))
    line = _path(x, y, np.repeat(traces.edges, 2)[1:-1], np.repeat(traces.rates, 2))
    return [_strip(x, y, run, line, look="rate"), ruler]


def channel_strips(traces: RunTraces, run: Run) -> list[Json]:
    """Each channel's median, in a band that holds the middle half of its events. Shifted ones come first."""
    x, strips = _time_axis(traces, run), []
    shifted = {title for stretch in run.stretches for title in stretch.channels}
    for axis, quartiles in zip(traces.axes, traces.quartiles, strict=True):
        known = np.isfinite(quartiles).all(axis=0)
        if not known.any():
            continue
        times, (low, median, high) = (
            (traces.edges[:-1] + np.diff(traces.edges) / 2)[known],
            quartiles[:, known],
        )
        bottom, top = min(np.quantile(low, 0.05), median.min()), max(np.quantile(high, 0.95), median.max())
        half = max(0.58 * (top - bottom), LEAST_HEIGHT * np.ptp(axis.bounds) / 2)
        bounds = float((top + bottom) / 2 - half), float((top + bottom) / 2 + half)
        y = DrawnAxis(axis.title, bounds, axis.scale.ticks(*bounds))
        band = _path(x, y, np.append(times, times[::-1]), np.append(low, high[::-1]))
        look = "shifted" if axis.title in shifted else ""
        strips.append((not look, _strip(x, y, run, _path(x, y, times, median), band, look)))
    return [strip for _, strip in sorted(strips, key=lambda pair: pair[0])]


def _time_axis(traces: RunTraces, run: Run) -> DrawnAxis:
    bounds = float(traces.edges[0]), float(traces.edges[-1])
    if bounds[0] > 1000 * (bounds[1] - bounds[0]):  # as Unix times are
        ticks = Linear().ticks(0, bounds[1] - bounds[0])
        moved = Ticks(tuple(bounds[0] + at for at in ticks.major), ticks.labels, ())
        return DrawnAxis(f"Time since the start ({run.unit})", bounds, moved)
    title = "Event number" if traces.rates is None else f"Time ({run.unit})"
    return DrawnAxis(title, bounds, Linear().ticks(*bounds))


def _path(x: DrawnAxis, y: DrawnAxis, times: Floats, heights: Floats) -> str:
    points = np.rint(SIDE * np.column_stack([x.fractions(times), 1 - y.fractions(heights)])).astype(int)
    return "M" + " ".join(map(str, points.ravel().tolist()))


def _strip(x: DrawnAxis, y: DrawnAxis, run: Run, line: str, band: str = "", look: str = "") -> Json:
    ends = SIDE * x.fractions([(stretch.start, stretch.end) for stretch in run.stretches])
    shapes = [
        ("".join(f"M{SIDE * at:.0f} 0v{SIDE}" for at in x.fractions(x.ticks.major)), palette.RULED, "none"),
        (band, "none", palette.BLUES[1]),
        ("".join(f"M{a:.1f} 0H{b:.1f}v{SIDE}H{a:.1f}z" for a, b in ends), "none", f"{palette.ALERT}40"),
        (line, palette.INK, "none"),
    ]
    paths = [node("path", svg=True, d=d, stroke=stroke, fill=fill) for d, stroke, fill in shapes if d]
    plot = node("svg", *paths, svg=True, viewBox=f"0 0 {SIDE} {SIDE}", preserveAspectRatio="none")
    labels, last = [], -1.0
    for at, label in zip(y.fractions(y.ticks.major).tolist(), y.ticks.labels, strict=True):
        if label and at - last >= LABEL_GAP and (0.08 < at < 0.92 or look == "rate"):
            labels.append(node("span", label, style={"bottom": f"{100 * at:.1f}%"}))
            last = at
    frame = node("div", plot, *labels, role="img", aria_label=f"{y.title}, over the run")
    return node("div", node("h4", y.title, title=y.title), frame, className=f"run-strip {look}")
