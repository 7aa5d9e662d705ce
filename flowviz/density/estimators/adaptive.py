"""The adaptive kernel: wide where events are sparse or featureless, narrow where they show detail.

Moore and Kautz give the idea and no formula. Ours has three parts, none of which can go negative:

1. Gaussian estimates are made at three widths, and each has its blur taken back out.
2. Starting from the widest, a narrower one takes over where it differs by more than chance. A pilot
   estimate limits this: no place gets a kernel below `bandwidth · (pilot / typical pilot) ** -sensitivity`.
3. Where the events still differ from the result by more than chance, it is pulled towards them,
   first broadly and then in detail.
"""

import math

import numpy as np

from flowviz.density.bandwidths import FEWEST_EVENTS, Survey
from flowviz.density.binning import Binned
from flowviz.density.estimators.base import Estimator
from flowviz.density.levels import FLOOR, Level, resample, resample_level_at_edges
from flowviz.density.sharpening import sharpened_log
from flowviz.density.spectrum import Cells, Widths

# Multiples of the bandwidth.
WIDE, MIDDLE = 5.0, 2.0
DETAIL = 0.5  # where step 3 looks last
FINEST = 0.3  # sharpening leaves nothing narrower, so a wider setting still blurs more

EVIDENCE_WINDOW = 2.0  # a misfit is averaged over this many of its own widths
LADDER_CHANCE = 1.4  # the misfit that noise alone makes between two sharpened estimates
DETAIL_CHANCE = 0.55  # and between the events and an estimate that already follows some of their noise
SHAPE_CHANCE = 0.12  # and the same under a kernel wider than the estimate's own
SHAPE_GAIN = 2.0  # that kernel hides about half of a misfit
DOUBT = 6.0  # how much more is asked where the step before found nothing
FIRST_DOUBT = 2.0  # the first step has no step before it
STRAY_EVENTS = 2.0  # so few events under one kernel are no evidence of anything
NO_WIDTH = 1e-3  # cells


def _level(binned: Binned, widths: Widths, scale: float) -> Level:
    """A curve is taken as a surface one cell deep."""
    counts = binned.spread_counts
    return Level(counts.reshape(len(counts), -1), (*(scale * width for width in widths), NO_WIDTH)[:2])


def _floored(logs: Cells) -> Cells:
    np.maximum(logs, logs.max() + math.log(FLOOR), out=logs)
    return logs


def _beside(wider: Cells, finer: Cells) -> Cells:
    """Logarithms carried to the finer ones' grid, and kept to their range, which a cubic can overshoot."""
    logs, top = resample(wider, finer.shape), float(finer.max())
    np.clip(logs, top + math.log(FLOOR), top + 1, out=logs)
    return logs


def _sharpened(level: Level, scale: float) -> Cells:
    return sharpened_log(level.rimmed, level.widths, FINEST / scale, level.footprint())


def _trust(level: Level, old: Cells, new: Cells, chance: Cells | float, scale: float = 1.0) -> Cells:
    """From 0 to 1: how far `new`, smoothed by `scale` times the level's kernel, differs from `old`."""
    averaged = level.footprint(scale)
    # Twice the root of a count has unit variance.
    stray = STRAY_EVENTS / averaged
    misfit = level.blurred(np.square(np.sqrt(new + stray) - np.sqrt(old + stray)), scale * EVIDENCE_WINDOW)
    noise = chance / (4 * averaged)
    trust: Cells = 1 - np.square(noise / np.maximum(misfit, noise))
    return trust


def _doubt(trust: Cells) -> Cells:
    return (1 + DOUBT) - DOUBT * np.clip(trust, 0, 1)


def _narrow(logs: Cells, level: Level, finer: Cells, chance: Cells | float, allowed: Cells) -> Cells:
    """Move `logs` towards the `finer` ones, in place, and return the trust that was put in those."""
    trust = _trust(level, np.exp(logs), np.exp(finer), chance)
    trust *= np.clip(resample(allowed, level.shape), 0, 1)
    # A geometric blend, or the wider estimate would come back as a ring where trust fades.
    logs += trust * (finer - logs)
    return trust


def _reshaping(level: Level, cells: Cells, doubt: Cells) -> Cells:
    """The logarithm of a broad correction, for populations that are not normal."""
    observed, expected = level.observed(), level.blurred(cells)
    stray = STRAY_EVENTS / level.footprint()
    trust = _trust(level, expected, observed, SHAPE_CHANCE * doubt)
    correction: Cells = SHAPE_GAIN * trust * np.log((observed + stray) / (expected + stray))
    return correction


def _detail(level: Level, cells: Cells, doubt: Cells) -> Cells:
    """The logarithm of a fine correction."""
    observed, expected = level.observed(DETAIL), level.blurred(cells, DETAIL)
    trust = _trust(level, expected, observed, DETAIL_CHANCE * doubt, DETAIL)
    return np.log((1 - trust) + trust * observed / expected)


def _smooth(binned: Binned, widths: Widths, sensitivity: float, pilot: float) -> Cells:
    levels = {scale: _level(binned, widths, scale) for scale in {WIDE, MIDDLE, 1.0, pilot}}
    middle, base = levels[MIDDLE], levels[1.0]
    heights = np.log(levels[pilot].rimmed[1:-1, 1:-1])
    narrowest = sensitivity * (levels[pilot].mean_over_events(heights) - heights)  # log of a multiple

    def allowed(wider: float, scale: float) -> Cells:
        return np.asarray((math.log(wider) - narrowest) / math.log(wider / scale), np.float32)

    finer = _floored(_sharpened(middle, MIDDLE))
    logs = _beside(_sharpened(levels[WIDE], WIDE), finer)
    # Or the widest kernel would leave ghosts in empty space.
    np.minimum(logs, np.log(2 * (np.exp(finer) + middle.rimmed[1:-1, 1:-1])), out=logs)
    first = _narrow(logs, middle, finer, LADDER_CHANCE * FIRST_DOUBT, allowed(WIDE, MIDDLE))

    finer = _floored(_sharpened(base, 1.0))
    logs = _beside(logs, finer)
    chance = LADDER_CHANCE * _doubt(resample(first, base.shape))
    second = _narrow(logs, base, finer, chance, allowed(MIDDLE, 1.0))

    logs += resample(_reshaping(middle, np.exp(logs), _doubt(first)), base.shape)
    logs += _detail(base, np.exp(_floored(logs)), _doubt(second))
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
    factor = 2.0 * unevenness**0.6  # both numbers were fitted on simulated mixtures
    return tuple(factor * width for width in survey.gaussian)


ADAPTIVE = Estimator("Adaptive kernel", "base σ", _automatic_widths, _smooth, span=2.5, adaptive=True)
