"""The plain sentences that go with a plot."""

from flowviz.analysis.maps import Smoothed
from flowviz.analysis.projection import Projection
from flowviz.analysis.settings import Smoothing
from flowviz.density.estimators import ESTIMATORS

_EDGES = {(0, "low"): "left", (0, "high"): "right", (1, "low"): "bottom", (1, "high"): "top"}


def events(count: int) -> str:
    return f"{count:,} event{'s' * (count != 1)}"


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1 %"
    return f"{100 * share:.{1 if share < 0.095 or 0.995 < share < 1 else 0}f} %"


def plot_note(projection: Projection) -> str:
    count = events(projection.n_events)
    if projection.share_in_view < 1:
        count = f"{projection.binned.n_events:,} of {count}"
    return " · ".join(filter(None, [count, projection.compensation]))


def remarks(projection: Projection) -> list[str]:
    """What a reader must know about events that are not where their values would put them."""
    found = []
    total = projection.binned.n_events
    if piles := sorted(projection.piles, key=lambda pile: -pile.count):
        listed = (f"{_EDGES[p.axis, p.side]} {p.count:,} ({percent(p.count / total)})" for p in piles)
        found.append(f"Events piled at an edge: {', '.join(listed)}.")
    if projection.n_missing:
        found.append(f"Left out for lack of a value: {events(projection.n_missing)}.")
    found += [f"{axis.title} has the same value in every event." for axis in projection.constant_axes]
    if len(projection.axes) == 2 and projection.axes[0].channel == projection.axes[1].channel:
        found.append("Both axes show the same channel.")
    return found


def brief_remark(projection: Projection) -> str:
    """The piles that would show on a small plot."""
    shares = [(_EDGES[p.axis, p.side], p.count / projection.binned.n_events) for p in projection.piles]
    listed = ", ".join(f"{edge} {percent(share)}" for edge, share in shares if share >= 0.005)
    return listed and f"Piled: {listed}"


def smoothing_note(smoothed: Smoothed, smoothing: Smoothing) -> str:
    """The width in use, as a share of each axis, and any negative mass that was cut off."""
    density = smoothed.density
    shares = (
        w / (a.bounds[1] - a.bounds[0])
        for w, a in zip(density.bandwidth, smoothed.projection.axes, strict=True)
    )
    widths = " × ".join(f"{100 * share:.2g}" if share < 0.995 else f"{100 * share:.0f}" for share in shares)
    name = ESTIMATORS[smoothing.estimator].width_name
    note = f"{name[0].upper()}{name[1:]} {widths} % of the axes"
    if density.clipped_mass > 0:
        note += f"; {percent(density.clipped_mass)} negative mass clipped"
    return note
