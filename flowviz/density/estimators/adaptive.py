"""The adaptive kernel: wide where a pilot estimate is low, narrow where it is high.

Moore and Kautz give the idea and no formula. Ours has three steps, none of which can go negative:

1. Each cell is estimated with a Gaussian of width `bandwidth · (pilot / typical pilot) ** -sensitivity`.
2. The kernel's blur is taken back out, so that wide, calm kernels do not flatten peaks.
3. Where the events still differ from the estimate by more than chance, it is pulled towards them.
"""

import math
from functools import cache

import numpy as np

from flowviz.density.bandwidths import Survey
from flowviz.density.binning import Binned
from flowviz.density.estimators.base import Estimator
from flowviz.density.sharpening import footprint, sharpen
from flowviz.density.smoothing import Blur
from flowviz.density.spectrum import Cells, Widths, occupied_box

OCTAVES = (-1, 1)  # local widths run from half the bandwidth to twice it
FINEST = 0.3  # of the bandwidth: sharpening leaves nothing narrower, so a wider setting still blurs more
DETAIL_SCALES = (0.8, 0.4)  # of the bandwidth: where step 3 looks
EVIDENCE_WINDOW = 2.5  # of the detail's scale
CHANCE_MISFIT = 0.7  # below 1, since the estimate already follows some of the noise
STRAY_EVENTS = 2.0  # so few events under one kernel are no evidence of anything
FLOOR = 1e-7  # of the greatest height: single-precision rounding lies below


def _positive(cells: Cells) -> Cells:
    return np.maximum(cells, FLOOR * cells.max(), out=cells)


def _mean_over_events(values: Cells, counts: Cells) -> float:
    return float(np.vdot(values, counts) / counts.sum())


def _width_classes(counts: Cells, pilot: Cells, sensitivity: float) -> dict[float, Cells]:
    """Each cell's share in each multiple of the bandwidth: it is split between the two nearest its own."""
    heights = np.log2(pilot)
    octaves = np.clip(sensitivity * (_mean_over_events(heights, counts) - heights), *OCTAVES)
    shares = {2.0**k: np.maximum(1 - np.abs(octaves - k), 0) for k in range(OCTAVES[0], OCTAVES[1] + 1)}
    return {scale: share for scale, share in shares.items() if share.max() > 0}


def _restore_detail(cells: Cells, counts: Cells, blur: Blur, window: Blur) -> Cells:
    """Scale the estimate by observed / expected, in so far as their difference nearby exceeds noise."""
    observed, expected = _positive(blur(counts)), _positive(blur(cells))
    # Twice the root of a count has unit variance, so noise alone gives a misfit of about 1.
    averaged = footprint(blur.widths)
    stray = STRAY_EVENTS / averaged
    misfit = window(np.square(np.sqrt(observed + stray) - np.sqrt(expected + stray))) * (4 * averaged)
    trust = 1 - CHANCE_MISFIT / np.maximum(misfit, CHANCE_MISFIT)
    restored: Cells = cells * (1 + trust * (observed / expected - 1))
    return restored


def _smooth(binned: Binned, widths: Widths, sensitivity: float, pilot: float) -> Cells:
    counts = binned.spread_counts

    @cache
    def blur(scale: float) -> Blur:
        return Blur(len(counts), tuple(scale * width for width in widths))

    @cache
    def blurred(scale: float) -> Cells:
        return _positive(blur(scale)(counts))

    cells = np.zeros_like(counts)
    for scale, share in _width_classes(counts, blurred(pilot), sensitivity).items():
        box = occupied_box(share)
        cells[box] += share[box] * sharpen(blurred(scale), blur(scale).widths, FINEST / scale, box)
    for scale in DETAIL_SCALES:
        cells = _restore_detail(_positive(cells), counts, blur(scale), blur(scale * EVIDENCE_WINDOW))
    return cells


def _automatic_widths(binned: Binned, survey: Survey) -> Widths:
    """The fixed kernel's widths, widened for two reasons.

    The tallest peaks set those widths, while the bandwidth is that of a typical event, which stands lower.
    And with the blur taken out, the best width shrinks more slowly as events accumulate.
    """
    counts = binned.spread_counts
    heights = _positive(Blur(len(counts), tuple(1.5 * width for width in survey.gaussian))(counts))
    typical = math.exp(_mean_over_events(np.log(heights), counts))
    unevenness = _mean_over_events(heights, counts) / typical
    events_per_kernel = typical * footprint(survey.gaussian)
    factor = 1.6 * unevenness**0.4 * max(events_per_kernel, 1.0) ** 0.1
    return tuple(factor * width for width in survey.gaussian)


ADAPTIVE = Estimator("Adaptive kernel", "typical σ", _automatic_widths, _smooth, span=2.5, adaptive=True)
