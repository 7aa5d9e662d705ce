"""What stored values show about their own past: whether they were compensated, or transformed.

A matrix predicts, for each event, how much light the other dyes put into each detector. Where that is
clear of the noise, a raw detector reads at least about so much. Cells that lack its own dye read just
that much, and compensation brings them to zero. In compensated values those cells read zero already,
so the matrix would drive them below zero by the whole of the predicted spill.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_values import TRANSFORMED_LIMIT
from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.quantiles import quantiles
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows

Floats = NDArray[np.float64]

_EVENTS_LOOKED_AT = 4000
_CLEAR_OF_NOISE = 3
# A reading as a share of the predicted spill. Under the first, the spill is absent. Between the second and
# the third, it is present. Between the first two lies a matrix that is far too strong.
_SHARES = np.array([0.25, 0.6, 1.25])
_SMALLEST_POPULATION = 0.01
_FEWEST_READINGS = 20
_EVENTS_TO_OVERRULE = 300  # with fewer, the file is taken at its word

_DISPLAY_SCALES = (128, 4500)  # FlowJo's biexponential fills 256 to 4,096 steps, and overshoots a little
_EVENTS_TO_SHOW_A_SCALE = 100
_SHORT_RANGE = 4096  # on a range up to this, a dim tube can stay under 20 without any transform


def stored_subsample(sample: Sample, positions: Sequence[int]) -> Floats:
    """A few thousand events' stored values at these `positions`, less those with a missing value."""
    values = sample.columns(positions, False, spread_rows(sample.n_events, _EVENTS_LOOKED_AT))
    complete: Floats = values.T.compress(np.isfinite(values).all(axis=1), axis=1).T  # columns stay whole
    return complete


def looks_compensated(stored: Floats, spillover: Spillover) -> bool:
    """Whether whole populations lack the spill that the matrix would take away. In doubt, False.

    Args:
        stored: Values indexed [event, detector], in the matrix's order.
        spillover: A square matrix.
    """
    if len(stored) < _EVENTS_TO_OVERRULE:
        return False
    counts = np.zeros(len(_SHARES), np.intp)  # of the readings up to each
    with np.errstate(all="ignore"):
        predicted = stored.T - spillover.inverse.T @ stored.T
        for readings, spill in zip(stored.T, predicted, strict=True):
            clear = spill > _CLEAR_OF_NOISE * _noise(readings, spill)
            counts += np.count_nonzero((readings / spill).compress(clear) <= _SHARES[:, None], axis=1)
    absent, weak, present = np.diff(counts, prepend=0).tolist()
    return bool(absent > max(present, weak / 3) + max(_SMALLEST_POPULATION * len(stored), _FEWEST_READINGS))


def looks_transformed(stored: Floats, channels: Sequence[Channel], declared: bool) -> bool:
    """Whether the values are on an arcsinh, logicle or biexponential scale, where no matrix applies.

    Args:
        stored: The stains' values, indexed [event, channel].
        channels: Those stains.
        declared: Whether the file says that some channel was transformed. Less proof is then needed.
    """
    if len(stored) == 0 or any(channel.log_floor is not None for channel in channels):
        return False
    if not declared and (len(stored) < _EVENTS_TO_SHOW_A_SCALE or _are_whole(stored)):
        return False
    # Detectors that the panel does not use are often left as they were.
    small = (quantiles(np.abs(stored.T), 0.999) <= TRANSFORMED_LIMIT) & stored.any(axis=0)
    if small.mean() > (1 / 3 if declared else 1 / 2):
        return declared or not all(100 <= (channel.top or 0) <= _SHORT_RANGE for channel in channels)
    low, high = quantiles(stored.flatten("K"), [0.001, 0.999])
    if not (_DISPLAY_SCALES[0] < high < _DISPLAY_SCALES[1] and low > -high / 100):
        return False
    # A display scale is filled to near its end, has no tail beyond, and puts unstained cells well above 0.
    is_filled = _DISPLAY_SCALES[1] / 2 < high and stored.max() < 1.15 * high
    return declared or bool(is_filled and np.median(stored, axis=0).min() > high / 20)


def _noise(readings: Floats, spill: Floats) -> float:
    """About one standard deviation of a detector's readings on cells that lack its dye."""
    floor = readings.min()
    above = readings.compress(readings > floor)
    if len(above) == 0:
        return np.inf
    if len(above) < 0.95 * len(readings):  # cut off at the floor, so only the noise's upper half is left
        return float(2 * (np.sort(above)[len(above) // 3] - floor))
    # They are the dimmest of the cells that get the least spill or, where all of those are stained, the most.
    by_spill, third = readings[np.argsort(spill)], len(readings) // 3
    low, high = quantiles(np.array([by_spill[:third], by_spill[-third:]]), [0.05, 0.3]).T
    return float(max((high - low).min(), -high[0], above.min() - floor if _are_whole(above) else 0))


def _are_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())
