"""The adaptive kernel: wide where events are sparse or featureless, narrow where they show detail.

Moore and Kautz give the idea and no formula. Ours has three parts, none of which can go negative:

1. Gaussian estimates are made at three widths, and each has its blur taken back out.
2. Starting from the widest, a narrower one takes over where it differs by more than chance. A pilot
   estimate limits this: no place gets a kernel below `bandwidth · (pilot / typical pilot) ** -sensitivity`.
3. Where the events still differ from the result by more than chance, it is pulled towards them.
"""

import math
from functools import cache
from itertools import pairwise

import numpy as np

from flowviz.density.bandwidths import FEWEST_EVENTS, Survey
from flowviz.density.binning import Binned
from flowviz.density.estimators.base import Estimator
from flowviz.density.sharpening import footprint, sharpen
from flowviz.density.smoothing import Blur
from flowviz.density.spectrum import Cells, Widths

# Multiples of the bandwidth.
LADDER = (5.0, 2.0, 1.0)
DETAIL = 0.5  # where step 3 looks
FINEST = 0.3  # sharpening leaves nothing narrower, so a wider setting still blurs more

EVIDENCE_WINDOW = 2.0  # a misfit is averaged over this many of its own widths
LADDER_CHANCE = 1.4  # the misfit that noise alone makes between two sharpened estimates
DETAIL_CHANCE = 0.55  # and between the events and an estimate that already follows some of their noise
DOUBT = 6.0  # how much more is asked where the step before found nothing
FIRST_DOUBT = 2.0  # the first step has no step before it
STRAY_EVENTS = 2.0  # so few events under one kernel are no evidence of anything
FLOOR = 1e-7  # of the greatest height: single-precision rounding lies below


def _positive(cells: Cells) -> Cells:
    np.maximum(cells, FLOOR * cells.max(), out=cells)
    return cells


def _mean_over_events(values: Cells, counts: Cells) -> float:
    return float(np.vdot(values, counts) / counts.sum())


def _trust(old: Cells, new: Cells, averaged: float, window: Blur, chance: Cells | float) -> Cells:
    """From 0 to 1: how far `new`, a mean over `averaged` cells, differs from `old` by more than noise."""
    # Twice the root of a count has unit variance.
    stray = STRAY_EVENTS / averaged
    misfit = window(np.square(np.sqrt(new + stray) - np.sqrt(old + stray)))
    noise = chance / (4 * averaged)
    trust: Cells = 1 - np.square(noise / np.maximum(misfit, noise))
    return trust


def _smooth(binned: Binned, widths: Widths, sensitivity: float, pilot: float) -> Cells:
    counts = binned.spread_counts

    @cache
    def blur(scale: float) -> Blur:
        return Blur(len(counts), tuple(scale * width for width in widths))

    @cache
    def blurred(scale: float) -> Cells:
        return _positive(blur(scale)(counts))

    def sharpened(scale: float) -> Cells:
        return _positive(sharpen(blurred(scale), blur(scale).widths, FINEST / scale))

    def trust_at(scale: float, old: Cells, new: Cells, chance: Cells | float) -> Cells:
        return _trust(old, new, footprint(blur(scale).widths), blur(scale * EVIDENCE_WINDOW), chance)

    heights = np.log(blurred(pilot))
    narrowest = sensitivity * (_mean_over_events(heights, counts) - heights)  # log of a multiple
    cells = sharpened(LADDER[0])
    doubt: Cells | float = FIRST_DOUBT
    for wider, scale in pairwise(LADDER):
        finer = sharpened(scale)
        if wider == LADDER[0]:  # or the widest kernel would leave ghosts in empty space
            np.minimum(cells, 2 * (finer + blurred(scale)), out=cells)
        trust = trust_at(scale, cells, finer, LADDER_CHANCE * doubt)
        trust *= np.clip((math.log(wider) - narrowest) / math.log(wider / scale), 0, 1)
        # A geometric blend, or the wider estimate would come back as a ring where trust fades.
        cells *= np.exp(trust * np.log(finer / cells))
        doubt = (1 + DOUBT) - DOUBT * trust
    observed, expected = blurred(DETAIL), _positive(blur(DETAIL)(cells))
    cells *= 1 + trust_at(DETAIL, expected, observed, DETAIL_CHANCE * doubt) * (observed / expected - 1)
    return cells


def _automatic_widths(binned: Binned, survey: Survey) -> Widths:
    """The fixed kernel's widths, widened, since the blur is taken out.

    The tallest peaks set those widths, so the more they tower over a typical event, the more is added.
    """
    if survey.n < FEWEST_EVENTS:  # only the widest kernel will be used
        return tuple(2 * width / LADDER[0] for width in survey.gaussian)
    counts = binned.spread_counts
    heights = _positive(Blur(len(counts), tuple(1.5 * width for width in survey.gaussian))(counts))
    typical = math.exp(_mean_over_events(np.log(heights), counts))
    unevenness = _mean_over_events(heights, counts) / typical
    factor = 2.0 * unevenness**0.6  # both numbers were fitted on simulated mixtures
    return tuple(factor * width for width in survey.gaussian)


ADAPTIVE = Estimator("Adaptive kernel", "base σ", _automatic_widths, _smooth, span=2.5, adaptive=True)
