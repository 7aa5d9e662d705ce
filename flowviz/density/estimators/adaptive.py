"""The adaptive kernel: wide where events are sparse or featureless, narrow where they show detail.

Moore and Kautz give the idea and no formula. Ours has four steps, none of which can go negative:

1. Gaussian estimates are made at three widths, and each has its blur taken back out.
2. Starting from the widest, a narrower one takes over where it differs by more than chance.
3. Where the events still differ from the result by more than chance, it is pulled towards them:
   in strips along each axis, and then in spots.
4. Where a kernel covers few events, the logarithm is smoothed, so that noise makes no islands.

A pilot estimate gives each place a least width, `bandwidth · (pilot / typical pilot) ** -sensitivity`.
As that grows, steps 3, 2 and 1 fade out, until the plain Gaussian estimate at the widest is left.
"""

import math
from dataclasses import dataclass

import numpy as np

from flowviz.density.binning.binned import Binned
from flowviz.density.estimators.bandwidths import FEWEST_EVENTS, Survey
from flowviz.density.estimators.base import Estimator
from flowviz.density.smoothing.coarse_grids import FLOOR, Level, resample, resample_level_at_edges
from flowviz.density.smoothing.sharpening import sharpened_log
from flowviz.density.smoothing.spectrum import Cells, Widths

# Fitted by benchmarks/fit_kernel.py. Widths are multiples of the bandwidth.
WIDENING, UNEVENNESS_POWER = 1.85, 0.38  # see `_automatic_widths`
FEW_EVENTS = 0.5  # so few under one kernel show no shape
EVIDENCE_WINDOW = 1.7  # kernel widths over which a misfit is averaged
# A misfit is the squared difference between two estimates' roots, in units of a count's own noise.
# It changes the estimate only where it passes a CHANCE.
MIDDLE_CHANCE, BASE_CHANCE = 2.8, 3.0  # step 2's two narrower estimates
STRIP_CHANCE, SPOT_CHANCE = 0.28, 0.76  # step 3
STRIP_POWER, SPOT_POWER = 0.52, 1.3  # those two fall as this power of the height, where detail matters most
DOUBT = 1.4  # see `Outlook.doubt`
NARROW, STRIP_LENGTH = 0.7, 3.0  # a spot's or a strip's width, and a strip's length
GAIN = 1.6  # a kernel hides part of a misfit, so step 3 scales it up
SPARSE_EVENTS = 5.3  # with this many under one kernel, step 4 has half its effect

WIDE, MIDDLE = 5.0, 2.0  # step 1's wider estimates
FINEST = 0.3  # sharpening leaves nothing narrower, so a wider setting still blurs more
EMPTY_EVENTS = 0.1  # added before step 4 takes the logarithm, or empty space would drag its neighbours down
NO_WIDTH = 1e-3  # cells


def _level(binned: Binned, widths: Widths, scale: float = 1.0) -> Level:
    """A curve is taken as a surface one cell deep."""
    counts = binned.spread_counts
    return Level(counts.reshape(len(counts), -1), (*(scale * width for width in widths), NO_WIDTH)[:2])


def _strips(binned: Binned, widths: Widths) -> list[Level]:
    """A population's skew or edge on one axis runs along the other, so a strip has many events to show it."""
    stretch = STRIP_LENGTH / NARROW
    shapes = ((1.0, stretch), (stretch, 1.0)) if len(widths) == 2 else ((1.0,),)
    return [_level(binned, tuple(np.multiply(widths, shape).tolist())) for shape in shapes]


def _floored(logs: Cells) -> Cells:
    np.maximum(logs, logs.max() + math.log(FLOOR), out=logs)
    return logs


def _beside(wider: Cells, finer: Cells) -> Cells:
    """Logarithms carried to the finer ones' grid, and kept to their range, which a cubic can overshoot."""
    logs, top = resample(wider, finer.shape), float(finer.max())
    np.clip(logs, top + math.log(FLOOR), top + 1, out=logs)
    return logs


def _sharpened(level: Level, scale: float) -> Cells:
    return _floored(sharpened_log(level.rimmed, level.widths, FINEST / scale, FEW_EVENTS / level.footprint()))


def _trust(level: Level, old: Cells, new: Cells, chance: Cells | float, scale: float = 1.0) -> Cells:
    """From 0 to 1: the share of the difference between two estimates that is more than chance.

    `new` is smoothed by `scale` times the level's kernel.
    """
    footprint = level.footprint(scale)
    few = FEW_EVENTS / footprint  # added to both, so that a stray event makes no misfit
    # Roots are compared because the root of a count has variance 1/4, whatever its mean.
    misfit = level.blurred(np.square(np.sqrt(new + few) - np.sqrt(old + few)), scale * EVIDENCE_WINDOW)
    noise = chance * (1 / (4 * footprint))
    return np.asarray(1 - noise / np.maximum(misfit, noise), np.float32)


def _share(shares: Cells, level: Level) -> Cells:
    """Carried to the level's grid, and kept from 0 to 1."""
    return np.clip(resample(shares, level.shape), 0, 1)


@dataclass(frozen=True)
class Outlook:
    """What the wider estimates say about where there is detail."""

    trust: Cells  # in the middle estimate, beside the widest
    allowed: Cells  # from 0 to 1: how far the pilot lets the narrowest kernels in
    typical: float  # the middle estimate's mean height at the events

    def doubt(self, level: Level) -> Cells:
        """The factor on a CHANCE: detail is less likely where a wider kernel found none."""
        return (1 + DOUBT) - DOUBT * _share(self.trust, level)


def _narrow(logs: Cells, level: Level, finer: Cells, chance: Cells | float, allowed: Cells) -> Cells:
    """Move `logs` towards the `finer` ones, in place, and return the trust that was put in those."""
    trust = _trust(level, np.exp(logs), np.exp(finer), chance) * _share(allowed, level)
    # A geometric blend, or the wider estimate would come back as a ring where trust fades.
    logs += trust * (finer - logs)
    return trust


def _correct(logs: Cells, level: Level, outlook: Outlook, chance: float, power: float) -> None:
    """Pull `logs`, in place, towards the events under NARROW times the level's kernel.

    The `chance` holds at the typical height, and falls as this `power` of the height.
    """
    observed, expected = level.observed(NARROW), level.blurred(np.exp(logs), NARROW)
    chances = chance * outlook.doubt(level) * (outlook.typical / np.maximum(observed, expected)) ** power
    trust = _trust(level, expected, observed, chances, NARROW) * _share(outlook.allowed, level)
    few = FEW_EVENTS / level.footprint(NARROW)
    logs += resample(GAIN * trust * np.log((observed + few) / (expected + few)), logs.shape)


def _calm(logs: Cells, level: Level) -> None:
    """Unlike a wider kernel, smoothing the logarithm hardly spreads a tall peak. In place."""
    events = np.exp(_floored(logs)) * level.footprint()
    calm = np.exp(level.blurred(np.log(events + EMPTY_EVENTS))) - EMPTY_EVENTS
    logs += np.log(np.maximum(calm / events, 0.1)) / (1 + np.square(events / SPARSE_EVENTS))


def _smooth(binned: Binned, widths: Widths, sensitivity: float, pilot: float) -> Cells:
    levels = {scale: _level(binned, widths, scale) for scale in {WIDE, MIDDLE, 1.0, pilot}}
    wide, middle, base = levels[WIDE], levels[MIDDLE], levels[1.0]
    heights = np.log(levels[pilot].estimate)
    narrowest = sensitivity * (levels[pilot].mean_over_events(heights) - heights)  # as log(width / bandwidth)

    def allowed(wider: float, scale: float) -> Cells:
        return np.asarray((math.log(wider) - narrowest) / math.log(wider / scale), np.float32)

    logs, below_wide = np.log(wide.estimate), allowed(WIDE, MIDDLE)
    logs += _share(below_wide, wide) * (_sharpened(wide, WIDE) - logs)

    finer = _sharpened(middle, MIDDLE)
    logs = _beside(logs, finer)
    # Capped by the middle estimate, since the widest kernel spreads density to where there are no events.
    np.minimum(logs, np.log(2 * (np.exp(finer) + middle.estimate)), out=logs)
    trust = _narrow(logs, middle, finer, MIDDLE_CHANCE, below_wide)
    outlook = Outlook(trust, allowed(MIDDLE, 1.0), middle.mean_over_events(middle.estimate))

    finer = _sharpened(base, 1.0)
    logs = _beside(logs, finer)
    _narrow(logs, base, finer, BASE_CHANCE * outlook.doubt(base), outlook.allowed)

    for strip in _strips(binned, widths):
        _correct(logs, strip, outlook, STRIP_CHANCE, STRIP_POWER)
    _correct(logs, base, outlook, SPOT_CHANCE, SPOT_POWER)
    _calm(logs, base)
    counts = binned.spread_counts
    return np.exp(resample_level_at_edges(logs, (len(counts), counts.size // len(counts)))).reshape(
        counts.shape
    )


def _automatic_widths(binned: Binned, survey: Survey) -> Widths:
    """The fixed kernel's widths, widened, since the blur is taken out.

    The tallest peaks set those widths, so the more they tower over a typical event, the more is added.
    """
    if survey.n < FEWEST_EVENTS:  # only the widest kernel will be used
        return tuple(2 * width / WIDE for width in survey.gaussian)
    level = _level(binned, survey.gaussian, 1.5)
    heights = level.observed()
    unevenness = level.mean_over_events(heights) / math.exp(level.mean_over_events(np.log(heights)))
    factor = WIDENING * unevenness**UNEVENNESS_POWER
    return tuple(factor * width for width in survey.gaussian)


ADAPTIVE = Estimator("Adaptive kernel", "base σ", _automatic_widths, _smooth, span=2.5, adaptive=True)
