"""Plus and minus: where a channel's negative cells lie, and what a population is beside them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from flowviz.analysis.axes import Axis, resolve_axis
from flowviz.analysis.cache import cached
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import Kind, kind_of
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Arcsinh, Floats, Linear, Log, Logicle
from flowviz.cytometry.spread_rows import spread_rows

Sign = Literal["+", "−", "lo", "mid", "hi"]

LOOK = 20_000  # events that decide a level
BINS = 128
LEAST_PEAK = 0.02  # of the events; fewer are strays, not a population to judge the others by
DEEP_VALLEY = 0.2  # of the lower peak beside it
SPREADS_TO_CUT = 2.5  # leaves under 1 % of normal negatives above the cut
UNSTAINED_REACH = 1 / 400  # of the range: voltages are set to keep unstained cells below this
LARGEST_RANGE = 2.0**20  # a longer range adds room at the top, and no autofluorescence
UNSTAINED_CHANNELS = 0.4  # of a display scale, which keeps its first part for values below zero
UNSTAINED_IONS = 7.0
LARGEST_TRANSFORMED = 100.0
MOSTLY = 0.3  # the quantile that must clear the cut for a full plus
DIM = 5  # times dimmer than the sample's positive cells
SPELLED_OUT = 6  # with more markers than this, a brief phenotype leaves the negative ones out


@dataclass(frozen=True)
class Level:
    """Positions along a channel's scale, judged on the whole sample so that a gate cannot move them."""

    axis: Axis
    negative: float  # the middle of the negative cells
    cut: float  # cells above are positive
    dim_below: float = -math.inf
    has_positive_peak: bool = False
    graded: bool = (
        False  # scatter or DNA has no negatives: the two positions part lo from mid and mid from hi
    )

    def sign(self, positions: Floats) -> Sign:
        lower, median = np.quantile(positions, [MOSTLY, 0.5])
        if self.graded:
            return "lo" if median < self.negative else "hi" if median > self.cut else "mid"
        if median <= self.cut:
            return "−"
        return "lo" if lower <= self.cut or median < self.dim_below else "+"


def words_for(markers: Sequence[str], signs: Sequence[Sign], brief: bool = False) -> list[tuple[str, Sign]]:
    pairs = list(zip(markers, signs, strict=True))
    if brief and len(pairs) > SPELLED_OUT:
        pairs = [(marker, sign) for marker, sign in pairs if sign != "−"]
    return [(f"{marker}{sign}" if sign in "+−" else f"{marker}({sign})", sign) for marker, sign in pairs]


def phenotype(markers: Sequence[str], signs: Sequence[Sign], brief: bool = False) -> str:
    """As in "CD3+ CD4+ CD8−"."""
    return " ".join(word for word, _ in words_for(markers, signs, brief)) or "Negative for all"


@cached
def level_of(sample: Sample, channel: Channel, compensation: Compensation) -> Level:
    axis = resolve_axis(sample, AxisSettings(channel=channel.index), compensation)
    values = compensate(sample, compensation).values(channel, rows=spread_rows(sample.n_events, LOOK))
    positions = np.sort(np.clip(axis.scale.forward(values[np.isfinite(values)]), *axis.bounds))
    if len(positions) == 0:
        return Level(axis, *axis.bounds)
    kind = kind_of(sample, channel).kind
    if not kind.is_stain or (isinstance(axis.scale, Linear) and kind is not Kind.TRANSFORMED):
        low, high = np.quantile(positions, [0.02, 0.98]).tolist()
        return Level(axis, low + (high - low) / 3, high - (high - low) / 3, graded=True)
    zero = max(float(axis.scale.forward(0.0)), axis.bounds[0])
    ceiling = _unstained_ceiling(sample, axis)
    peaks, valleys = _relief(positions, axis)
    unstained = [peak for peak in peaks if peak <= ceiling or _reaches(positions, peak, zero)]
    if not unstained:
        negative, cut = zero, ceiling
    else:
        # Debris and autofluorescent cells make peaks too. The tallest before a clear gap stands for all.
        gap = min((valley for valley in valleys if valley > min(unstained)), default=math.inf)
        negative = next(peak for peak in unstained if peak < gap)
        # No positive cell is on the dim side, so that gives the spread, unless a log scale has stretched it.
        dim_side = positions[positions <= max(negative, positions[0])]
        spread = (negative - float(np.quantile(dim_side, 0.2))) / 1.28
        reach = 0 if isinstance(axis.scale, Log) else SPREADS_TO_CUT * spread
        cut = max(min(negative + reach, gap), negative + _least_step(axis))
    positive = positions[positions > cut]
    usual = axis.scale.inverse(np.median(positive)) if len(positive) >= LEAST_PEAK * len(positions) else 0.0
    return Level(axis, negative, cut, float(axis.scale.forward(usual / DIM)), max(peaks) > cut)


def _reaches(positions: Floats, peak: float, zero: float) -> bool:
    """Whether a peak is noise around zero, however wide: a third of the cells below it are below zero too."""
    return bool(3 * np.count_nonzero(positions < zero) > np.count_nonzero(positions < peak))


def _relief(positions: Floats, axis: Axis) -> tuple[list[float], list[float]]:
    """The peaks of the histogram, tallest first, and its deep valleys."""
    from scipy.ndimage import gaussian_filter1d

    counts, edges = np.histogram(positions, BINS, axis.bounds)
    heights = gaussian_filter1d(counts.astype(float), 1.5 if len(positions) > 2000 else 3.0, mode="constant")
    centres = (edges[1:] + edges[:-1]) / 2
    padded = np.pad(heights, 1)
    tops = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    borders = [0, *(a + heights[a:b].argmin() for a, b in pairwise(tops)), BINS]
    masses = np.add.reduceat(counts, borders[:-1])
    tops = tops[masses >= min(LEAST_PEAK * len(positions), masses.max())]
    # Events piled on the axis's start are no population that the others stand clear of.
    inner = [top for top in tops if top > 1 or not isinstance(axis.scale, Log)]
    valleys = [
        float(centres[a + np.flatnonzero(heights[a:b] == heights[a:b].min())].mean())
        for a, b in pairwise(inner)
        if heights[a:b].min() < DEEP_VALLEY * min(heights[a], heights[b])
    ]
    tallest_first = sorted(tops, key=lambda top: (top not in inner, -heights[top]))
    return centres[tallest_first].tolist(), valleys


def _unstained_ceiling(sample: Sample, axis: Axis) -> float:
    """The brightest that a peak clear of zero can be, and still be unstained cells."""
    channel, scale = axis.channel, axis.scale
    if isinstance(scale, Linear):
        resolution = kind_of(sample, channel).resolution
        return resolution * UNSTAINED_CHANNELS if resolution else _panel_top(sample) / 4
    if kind_of(sample, channel).kind is Kind.ION_COUNTS or isinstance(scale, Arcsinh):
        return float(scale.forward(UNSTAINED_IONS))
    top = scale.top if isinstance(scale, Logicle) else axis.limits[1]
    return float(scale.forward(min(top, LARGEST_RANGE) * UNSTAINED_REACH))


@cached
def _panel_top(sample: Sample) -> float:
    """Where the scale of values that were transformed elsewhere seems to end."""
    stains = [channel for channel in sample.channels if kind_of(sample, channel).kind is Kind.TRANSFORMED]
    values = np.nan_to_num(
        sample.columns(stains, False, spread_rows(sample.n_events, 2000)), posinf=0, neginf=0
    )
    brightest = np.quantile(values, 0.99, axis=0)
    return float(brightest[brightest < LARGEST_TRANSFORMED].max(initial=0))


def _least_step(axis: Axis) -> float:
    """Half a decade: however tight the negatives are, a smaller shift is not staining."""
    if isinstance(axis.scale, Linear):
        return 0.06 * (axis.bounds[1] - axis.bounds[0])
    if isinstance(axis.scale, Logicle):
        return 0.5 / axis.scale.decades
    return 0.5 if isinstance(axis.scale, Log) else math.log(10) / 2
