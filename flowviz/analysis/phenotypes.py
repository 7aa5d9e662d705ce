"""Plus and minus: where a channel's negative cells lie, and what a population is beside them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis, resolve_axis
from flowviz.analysis.cache import cached
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import Kind, kind_of
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Floats
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.cytometry.stain_panel import RESOLUTIONS
from flowviz.density.smoothing.separable import cells_under

# "+", "−", "lo", "mid", "hi" or UNSEPARATED. After a space may come what parts the mode from its like.
Sign = str
UNSEPARATED = "·"

LOOK = 20_000  # events that decide a level
BINS = 128
BLURS = (1.5, 3.0, 6.0)  # in bins: a few scattered positive cells show only under a wide one
EVIDENCE = 4.0  # standard errors by which a peak must stand above its valley
SHALLOWEST_VALLEY, DEEP_VALLEY = 0.85, 0.2  # of the lower peak beside it
LEAST_PEAK = 0.02  # of the events; fewer are strays, not a population to judge the others by
OUTNUMBER = 3  # times as many cells must lie above a positive peak as lie equally far below zero
SPREADS_TO_CLEAR = 3.0  # standard deviations from the negative peak to the end of its cloud
FAR_APART = 3  # half decades; the dimmer of two peaks so far apart is negative, however bright it is
UNSTAINED_REACH = 1 / 400  # of the range: voltages are set to keep unstained cells below this
LARGEST_RANGE = 2.0**20  # a longer range adds room at the top, and no autofluorescence
UNSTAINED_CHANNELS = 0.4  # of a display scale, which keeps its first part for values below zero
UNSTAINED_LOG_CHANNELS = 0.55  # where UNSTAINED_REACH lies on a log display of an 18-bit range
UNSTAINED_IONS = 7.0
DIM = 5  # times dimmer than the sample's positive cells
SPELLED_OUT = 6  # with more markers than this, a brief phenotype leaves the negative ones out


@dataclass(frozen=True)
class Level:
    """Positions along a channel's scale, judged on the whole sample so that a gate cannot move them."""

    axis: Axis
    negative: float  # the middle of the negative cells
    cut: float  # cells above are positive
    dim_below: float = -math.inf
    clear: float = math.inf  # cells above are outside the negative cloud, even if below the cut
    separates: bool = False  # whether the sample shows cells on both sides of the cut
    has_positive_peak: bool = False
    graded: bool = False  # with no negatives, as in scatter, the two positions part lo, mid and hi

    def beside(self, lower_quartiles: Floats) -> "Level":
        """A mode that lies clear of the negative cells shows the other side, even with no valley between."""
        return replace(self, separates=self.separates or bool((lower_quartiles > self.cut).any()))

    def sign(self, lower_quartile: float, median: float) -> Sign:
        if self.graded:
            return "lo" if median < self.negative else "hi" if median > self.cut else "mid"
        if not self.separates:
            return UNSEPARATED
        if median <= self.cut:
            return "lo" if lower_quartile > self.clear else "−"
        return "lo" if lower_quartile <= self.cut or median < self.dim_below else "+"


def words_for(markers: Sequence[str], signs: Sequence[Sign], brief: bool = False) -> list[tuple[str, Sign]]:
    """Each word of a phenotype, with its bare sign. A marker that does not separate has no word."""
    unsaid = (UNSEPARATED, "−") if brief and len(markers) > SPELLED_OUT else (UNSEPARATED,)
    words = []
    for marker, sign in zip(markers, signs, strict=True):
        if sign not in unsaid:
            bare, *notes = sign.split()
            if bare not in ("+", "−", UNSEPARATED):
                notes.insert(0, bare)
            word = marker + bare * (bare in ("+", "−"))
            words.append((f"{word}({', '.join(notes)})" if notes else word, bare))
    return words


def phenotype(markers: Sequence[str], signs: Sequence[Sign], brief: bool = False) -> str:
    """As in "CD3+ CD4+ CD8−"."""
    if words := words_for(markers, signs, brief):
        return " ".join(word for word, _ in words)
    if "−" not in signs:
        return "No marker separates"
    return "Negative for all that separate" if UNSEPARATED in signs else "Negative for all"


@cached
def level_of(sample: Sample, channel: Channel, compensation: Compensation) -> Level:
    """Where a channel's negative cells lie, and whether the sample has positive ones apart from them."""
    axis = resolve_axis(sample, AxisSettings(channel=channel.index), compensation)
    values = compensate(sample, compensation).values(channel, rows=spread_rows(sample.n_events, LOOK))
    values = np.sort(values[np.isfinite(values)])
    if len(values) == 0:
        return Level(axis, *axis.bounds)
    positions = np.maximum(axis.scale.forward(values), axis.bounds[0])
    if channel.index >= len(sample.channels):  # an unmixed dye
        sample = compensate(sample, compensation)
    kind = kind_of(sample, channel).kind
    if not kind.is_stain or (axis.scale.spacing == "linear" and kind is not Kind.TRANSFORMED):
        low, high = np.quantile(positions.clip(*axis.bounds), [0.02, 0.98]).tolist()
        return Level(axis, low + (high - low) / 3, high - (high - low) / 3, graded=True)
    ceiling, step = _unstained_ceiling(sample, axis, values), _least_step(axis)
    # Events past the axis's end are left where they are: moved onto it, a long tail would make a peak.
    end = min(max(axis.bounds[1], positions[-min(10, len(values))]), axis.bounds[1] + 2 * np.ptp(axis.bounds))
    counts, edges = np.histogram(positions, BINS, (axis.bounds[0], end))
    profiles = [_Profile.of(counts, (edges[1:] + edges[:-1]) / 2, blur) for blur in BLURS]
    splits = [_split(profile, axis, values, ceiling) for profile in profiles]
    negative, cut = min(splits, key=lambda split: split[1])
    separates = cut < math.inf
    below_zero = float(np.mean(values[positions <= max(negative, positions[0])] < 0))  # of the dim side
    unstained = negative <= ceiling or below_zero > LEAST_PEAK
    if not separates and not unstained:  # it may be on every cell, but none shows what its absence looks like
        return Level(axis, max(float(axis.scale.forward(0.0)), axis.bounds[0]), cut, has_positive_peak=True)
    # Positive cells can widen the peak's bright side, and a log scale its dim side.
    dim_side = negative - float(np.quantile(positions[positions <= max(negative, positions[0])], 0.32))
    clear = negative + max(SPREADS_TO_CLEAR * min(dim_side, profiles[0].spread(negative)), step)
    cut = cut if separates else clear
    positive = positions[positions > cut]
    plenty = len(positive) >= LEAST_PEAK * len(positions)
    if separates and not unstained and np.median(positive) - negative < FAR_APART * step:
        return Level(axis, cut, cut, has_positive_peak=True, graded=True)
    dim_below = float(axis.scale.forward(axis.scale.inverse(np.median(positive)) / DIM if plenty else 0.0))
    shines = (separates and plenty) or (negative > ceiling and below_zero < 1 / OUTNUMBER)
    return Level(axis, negative, cut, dim_below, clear, separates, shines)


@dataclass(frozen=True)
class _Profile:
    """A blurred histogram."""

    positions: Floats
    heights: Floats
    peaks: list[int]  # the tallest bin, and those that chance cannot explain; ascending

    @classmethod
    def of(cls, counts: NDArray[np.intp], positions: Floats, blur: float) -> "_Profile":
        from scipy.ndimage import gaussian_filter1d

        heights = gaussian_filter1d(counts.astype(float), blur, mode="constant")
        # Twice the root of a count has variance 1, and blurring divides that by the bins it averages over.
        error = math.sqrt(2 / cells_under(blur))
        padded, peaks = np.pad(heights, 1), []
        ranks = (-heights).argsort(kind="stable")[::-1].argsort()  # so that only one bin is the tallest
        for top in np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:])).tolist():
            sides = (slice(top, None, -1), slice(top, None))
            ways_up = (heights[side][: (ranks[side] > ranks[top]).argmax()] for side in sides)
            valley = max((way.min() for way in ways_up if len(way)), default=None)
            if valley is None or (
                valley < SHALLOWEST_VALLEY * heights[top]
                and 2 * (math.sqrt(heights[top]) - math.sqrt(valley)) > EVIDENCE * error
            ):
                peaks.append(top)
        return cls(positions, heights, peaks or [0])

    def spread(self, peak: float) -> float:
        """The standard deviation of a normal peak that falls to half its height where this one does."""
        onwards = self.heights[self.positions >= peak]
        bins = np.append(onwards < onwards[0] / 2, True).argmax()
        return float(bins * (self.positions[1] - self.positions[0]) / math.sqrt(2 * math.log(2)))


def _split(profile: _Profile, axis: Axis, values: Floats, ceiling: float) -> tuple[float, float]:
    """The negative peak, and the valley before the first positive peak, or infinity if there is none."""
    at, heights, peaks = profile.positions, profile.heights, profile.peaks
    if _piles_negatives(axis, values) and len(peaks) > 1 and peaks[0] < BLURS[-1] and at[peaks[1]] <= ceiling:
        peaks = peaks[1:]  # events piled on the axis's start are the dim side of the next peak
    negative = peaks[0]
    for peak in peaks[1:]:
        between = heights[negative:peak]
        valley = negative + int(np.flatnonzero(between == between.min()).mean())
        # Debris and autofluorescent cells make peaks too, so a dim one must stand well clear.
        deep = between.min() < DEEP_VALLEY * min(heights[negative], heights[peak])
        clear = deep and heights[:valley].sum() >= LEAST_PEAK * len(values)
        far = at[peak] - at[negative] >= _least_step(axis)
        if far and (clear or at[peak] > ceiling) and not _is_noise(values, axis, at[peak]):
            return float(at[negative]), float(at[valley])
        if heights[peak] > heights[negative]:
            negative = peak
    return float(at[negative]), math.inf


def _piles_negatives(axis: Axis, values: Floats) -> bool:
    """Whether values below zero lie on the axis's start: on a log scale, or in channel values from one."""
    clamped = values[0] == 0 and np.mean(values == 0) >= LEAST_PEAK and axis.bounds[1] in RESOLUTIONS
    return axis.scale.spacing == "log" or bool(axis.scale.spacing == "linear" and clamped)


def _is_noise(values: Floats, axis: Axis, peak: float) -> bool:
    """Whether a peak is part of the noise around zero, however wide: such noise reaches as far below."""
    value = float(axis.scale.inverse(peak))
    return bool(OUTNUMBER * np.count_nonzero(values < -value) > np.count_nonzero(values > value))


def _unstained_ceiling(sample: Sample, axis: Axis, values: Floats) -> float:
    """The brightest that a peak clear of zero can be, and still be unstained cells."""
    channel, scale = axis.channel, axis.scale
    if scale.spacing == "linear":
        resolution = kind_of(sample, channel).resolution
        share = UNSTAINED_LOG_CHANNELS if _piles_negatives(axis, values) else UNSTAINED_CHANNELS
        return resolution * share if resolution else _panel_top(sample) / 4
    if kind_of(sample, channel).kind is Kind.ION_COUNTS:
        return float(scale.forward(UNSTAINED_IONS))
    top = axis.limits[1] if scale.spacing == "log" else float(scale.inverse(1.0))  # where logicle puts T
    return float(scale.forward(min(top, LARGEST_RANGE) * UNSTAINED_REACH))


@cached
def _panel_top(sample: Sample) -> float:
    """Where the scale of values that were transformed elsewhere seems to end."""
    kinds = {channel: kind_of(sample, channel) for channel in sample.channels}
    stains = [c for c, found in kinds.items() if found.kind is Kind.TRANSFORMED and not found.resolution]
    values = np.nan_to_num(
        sample.columns(stains, False, spread_rows(sample.n_events, 2000)), posinf=0, neginf=0
    )
    brightest = np.quantile(values, 0.99, axis=0)
    return float(brightest.max(initial=0))


def _least_step(axis: Axis) -> float:
    """Half a decade: however tight the negatives are, a smaller shift is not staining."""
    if axis.scale.spacing == "linear":
        return 0.06 * (axis.bounds[1] - axis.bounds[0])
    return float(np.ptp(axis.scale.forward([1e12, 1e13]))) / 2  # up there, each such scale is logarithmic
