"""The adaptive kernel: wide where events are sparse or featureless, narrow where they show detail.

Moore and Kautz give the idea and no formula. Ours has four parts, none of which can go negative:

1. Gaussian estimates are made at three widths, and each has its blur taken back out.
2. Starting from the widest, a narrower one takes over where it differs by more than chance. A pilot
   estimate limits this: no place gets a kernel below `bandwidth · (pilot / typical pilot) ** -sensitivity`.
3. Where the events still differ from the result by more than chance, it is pulled towards them:
   in strips along each axis if the shape is simple, then broadly, then in detail.
4. Where a kernel covers few events, the logarithm is smoothed, so that noise makes no islands.
"""

import math

import numpy as np

from flowviz.density.binning.binned import Binned
from flowviz.density.estimators.bandwidths import FEWEST_EVENTS, Survey
from flowviz.density.estimators.base import Estimator
from flowviz.density.smoothing.coarse_grids import FLOOR, Level, resample, resample_level_at_edges
from flowviz.density.smoothing.sharpening import sharpened_log
from flowviz.density.smoothing.spectrum import Cells, Widths

WIDENING, UNEVENNESS_POWER = 1.65, 0.7  # see `_automatic_widths`

# Kernel widths, as multiples of the bandwidth.
WIDE, MIDDLE = 5.0, 2.0  # step 1's wider estimates
STRIP_WIDTH, STRIP_LENGTH = 0.7, 9.0
DETAIL = 0.5  # step 3's last and finest comparison with the events
CALMING = 1.1  # step 4's smoothing
FINEST = 0.3  # sharpening leaves nothing narrower, so a wider setting still blurs more

# A misfit is the squared difference between two estimates' roots, in units of a count's own noise.
# A correction applies only where the misfit passes its CHANCE, which is what noise alone would give.
EVIDENCE_WINDOW = 1.5  # kernel widths over which a misfit is averaged
LADDER_CHANCE = 2.4  # step 2, between a wider and a narrower estimate
STRIP_CHANCE, SHAPE_CHANCE, DETAIL_CHANCE = 0.7, 0.15, 0.5  # step 3, between the events and the estimate
SHAPE_GAIN = 1.8  # the broad correction is scaled up, since its wide kernel hides about half of a misfit
DOUBT = 7.0  # a CHANCE is raised by this many times itself where the wider kernels found no detail
FIRST_DOUBT = 1.2  # the fixed factor on LADDER_CHANCE from WIDE to MIDDLE, where nothing wider can guide it
STRAY_EVENTS = (2.0, 6.5)  # least and most events added under each kernel, so that strays make no misfit
SPARSE_EVENTS = 15.0  # with this many under one kernel, step 4 has half its effect
FEW_SHARE = 0.01  # in a small sample, this share of the events caps STRAY_EVENTS and SPARSE_EVENTS
EMPTY_EVENTS = 0.1  # added before step 4 takes the logarithm, or empty space would drag its neighbours down
STRIP_PASSES = 2
SIMPLE_SHAPE = (0.01, 0.025)  # misfits per event, over which the strips fade out
MANY_EVENTS = 200_000  # with more, strips hardly lower the error, and only take time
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


def _stray(level: Level, scale: float) -> float:
    """The height that stray events give."""
    fewest, most = STRAY_EVENTS
    return min(max(FEW_SHARE * level.n_events, fewest), most) / level.footprint(scale)


def _trust(level: Level, old: Cells, new: Cells, chance: Cells | float, scale: float = 1.0) -> Cells:
    """From 0 to 1: how far `new`, smoothed by `scale` times the level's kernel, differs from `old`."""
    stray = _stray(level, scale)
    # Roots are compared because the root of a count has variance 1/4, whatever its mean.
    misfit = level.blurred(np.square(np.sqrt(new + stray) - np.sqrt(old + stray)), scale * EVIDENCE_WINDOW)
    noise = chance / (4 * level.footprint(scale))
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


def _reshape(logs: Cells, level: Level, chance: Cells | float, gain: float, scale: float = 1.0) -> None:
    """Correct `logs`, in place, where they differ from the events under `scale` times the level's kernel."""
    observed, expected = level.observed(scale), level.blurred(np.exp(logs), scale)
    stray = _stray(level, scale)
    trust = _trust(level, expected, observed, chance, scale)
    logs += resample(gain * trust * np.log((observed + stray) / (expected + stray)), logs.shape)


def _simplicity(wide: Cells, finer: Cells) -> float:
    """From 0 to 1: how nearly the widest estimate holds. Strips would streak several populations."""
    old, new = np.exp(wide / 2), np.exp(finer / 2)
    return float(np.interp(np.square(new - old).sum() / np.square(new).sum(), SIMPLE_SHAPE, (1, 0)))


def _reshape_in_strips(logs: Cells, binned: Binned, widths: Widths, gain: float) -> None:
    """A skew or flat top on one axis runs all along the other, so a strip has many events to show it."""
    for long_axis in reversed(range(len(widths))):
        stretch = [STRIP_LENGTH / STRIP_WIDTH if axis == long_axis else 1 for axis in range(len(widths))]
        level = _level(binned, tuple(np.multiply(widths, stretch)), 1.0)
        for _ in range(STRIP_PASSES):
            _reshape(logs, level, STRIP_CHANCE, gain, STRIP_WIDTH)


def _detail(level: Level, cells: Cells, doubt: Cells) -> Cells:
    """The logarithm of a fine correction."""
    observed, expected = level.observed(DETAIL), level.blurred(cells, DETAIL)
    trust = _trust(level, expected, observed, DETAIL_CHANCE * doubt, DETAIL)
    return np.log((1 - trust) + trust * observed / expected)


def _calm(logs: Cells, level: Level) -> None:
    """Unlike a wider kernel, smoothing the logarithm hardly spreads a tall peak. In place."""
    events = np.exp(logs) * level.footprint()
    calm = np.exp(level.blurred(np.log(events + EMPTY_EVENTS), CALMING)) - EMPTY_EVENTS
    sparse = min(SPARSE_EVENTS, FEW_SHARE * level.n_events)
    logs += np.log(np.maximum(calm / events, 0.1)) / (1 + np.square(events / sparse))


def _smooth(binned: Binned, widths: Widths, sensitivity: float, pilot: float) -> Cells:
    levels = {scale: _level(binned, widths, scale) for scale in {WIDE, MIDDLE, 1.0, pilot}}
    middle, base = levels[MIDDLE], levels[1.0]
    heights = np.log(levels[pilot].rimmed[1:-1, 1:-1])
    narrowest = sensitivity * (levels[pilot].mean_over_events(heights) - heights)  # as log(width / bandwidth)

    def allowed(wider: float, scale: float) -> Cells:
        return np.asarray((math.log(wider) - narrowest) / math.log(wider / scale), np.float32)

    finer = _floored(_sharpened(middle, MIDDLE))
    logs = _beside(_sharpened(levels[WIDE], WIDE), finer)
    # Capped by the middle estimate, since the widest kernel spreads density to where there are no events.
    np.minimum(logs, np.log(2 * (np.exp(finer) + middle.rimmed[1:-1, 1:-1])), out=logs)
    strip_gain = _simplicity(logs, finer) if binned.n_inside < MANY_EVENTS else 0.0
    first = _narrow(logs, middle, finer, LADDER_CHANCE * FIRST_DOUBT, allowed(WIDE, MIDDLE))

    finer = _floored(_sharpened(base, 1.0))
    logs = _beside(logs, finer)
    if strip_gain > 0:
        _reshape_in_strips(logs, binned, widths, strip_gain)
    chance = LADDER_CHANCE * _doubt(resample(first, base.shape))
    second = _narrow(logs, base, finer, chance, allowed(MIDDLE, 1.0))

    _reshape(logs, middle, SHAPE_CHANCE * _doubt(first), SHAPE_GAIN)
    logs += _detail(base, np.exp(_floored(logs)), _doubt(second))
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
    factor = WIDENING * unevenness**UNEVENNESS_POWER  # both numbers were fitted on simulated mixtures
    return tuple(factor * width for width in survey.gaussian)


ADAPTIVE = Estimator("Adaptive kernel", "base σ", _automatic_widths, _smooth, span=2.5, adaptive=True)
