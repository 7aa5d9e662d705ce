"""Finding a control's stain, its cells or beads, its positives, and negatives that resemble them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from flowviz.cytometry.controls.choices import ControlChoices, Range
from flowviz.cytometry.controls.events import (
    ControlEvents,
    Floats,
    Rows,
    evenly,
    lowest_cloud,
    robust_sd,
    thinned,
)
from flowviz.errors import FlowvizError

FEWEST_POSITIVES = 15
MOST_POSITIVES = 3000  # more would not change the fourth decimal place of a bright control's row
MOST_NEGATIVES = 6000
CLEAR = 5.0  # standard deviations of the negatives, above which an event is stained
BRIGHT_RANGE = 8.0  # the dimmest positive is this many times dimmer than the brightest few
GATE_REACH = 3.0  # standard deviations of the positives' scatter

# From light, each event's amount of dye, and how many times noisier that is than in a dim cell.
Measure = Callable[[Floats], tuple[Floats, Floats | float]]


@dataclass(frozen=True, eq=False)
class Populations:
    positives: Rows  # the dimmest for their size first
    negatives: Rows  # a row for each positive: the unstained events that are nearest to it in scatter
    from_unstained: bool  # whether those are rows of the unstained tube
    gate: tuple[Range, Range] | None
    n_positives: int  # before thinning
    mismatch: float  # the usual distance from a positive to its negative, in widths of the positives' cloud


def find_populations(
    events: ControlEvents,
    unstained: ControlEvents | None,
    detector: int,
    measure: Measure,
    choices: ControlChoices,
) -> Populations:
    """The positives of one control, each with its negatives.

    Args:
        events: The control.
        unstained: A tube whose events may serve as negatives.
        detector: The position of the dye's own detector.
        measure: Tells the dye from autofluorescence.
        choices: The user's corrections.
    """
    own = events.light[detector]
    dye, widening = measure(events.light)
    centre, spread = lowest_cloud(dye)
    dim = np.flatnonzero(dye <= centre + 3 * spread)
    if unstained is not None:
        blank_centre, blank_spread = lowest_cloud(measure(thinned(unstained.light, 3000))[0])
        if np.count_nonzero(dye > centre + 2 * CLEAR * spread * widening) < FEWEST_POSITIVES and (
            centre > blank_centre + CLEAR * blank_spread
        ):  # every event is stained
            centre, spread = blank_centre, blank_spread
            dim = np.flatnonzero(dye <= centre + 3 * spread)
    dye = dye - centre
    is_stained = (
        dye > CLEAR * spread * widening if choices.positive_from is None else own >= choices.positive_from
    )
    stained = _enough(np.flatnonzero(is_stained), events)
    gate = None
    if len(events.scatter):
        bright = _brightest(stained, dye, 4 * BRIGHT_RANGE)
        forward, side = _main_cloud(events.scatter, evenly(bright, 400), dye)
        gate = choices.forward or forward, choices.side or side
        inside = stained[_within(events.scatter[:, stained], gate)]
        if len(inside) >= FEWEST_POSITIVES or choices.forward or choices.side:
            stained = _enough(inside, events)
        else:
            gate = None
    positives = _brightest(stained, dye, BRIGHT_RANGE) if choices.positive_from is None else stained
    chosen = _by_brightness_for_size(evenly(positives, MOST_POSITIVES), dye, events.scatter)
    if choices.negative_to is not None:
        dim, unstained = (
            np.flatnonzero((own <= choices.negative_to) & ~np.isin(np.arange(len(own)), positives)),
            None,
        )
    negatives, from_unstained, mismatch = _matched(events, chosen, dim, unstained)
    return Populations(chosen, negatives, from_unstained, gate, len(positives), mismatch)


def dye_filter(spectrum: Floats, faint: Floats, autofluorescence: Floats, extra: float = 0) -> Measure:
    """The sum of detectors that measures a dye with the least background: w ∝ Σ⁻¹s.

    Args:
        spectrum: A first estimate of the dye's row, s.
        faint: The light of events with little or no dye, whose covariance is Σ.
        autofluorescence: Its spectrum.
        extra: How much of that the positives are known to have beyond the faint events.
    """
    reach = np.abs(faint - np.median(faint, axis=1, keepdims=True)).sum(axis=0)
    covariance = np.cov(faint[:, reach <= np.quantile(reach, 0.99)])
    # Loading the diagonal keeps an error in the first estimate from cancelling the dye itself.
    loading = 0.03 * np.diag(covariance) + 1e-3 * np.median(np.diag(covariance)) + 1e-12
    covariance = covariance + np.outer(autofluorescence, autofluorescence) * (extra / 2) ** 2
    weights = np.linalg.solve(covariance + np.diag(loading), spectrum)
    glow = np.linalg.pinv(np.array([spectrum, autofluorescence]))[:, 1]
    sums = np.array([weights / (weights @ spectrum), glow], np.float32)
    usual = max(float(np.quantile(np.abs(glow @ faint), 0.6)), 1e-9)

    def measure(light: Floats) -> tuple[Floats, Floats]:
        dye, glowing = sums @ light
        # Photon noise grows as the root. Among usual cells, following it would favour the dimmer ones.
        return dye, np.sqrt(np.where(glowing > 3.5 * usual, np.minimum(glowing / usual, 9), 1))

    return measure


def _by_brightness_for_size(rows: Rows, dye: Floats, scatter: Floats) -> Rows:
    """Larger cells have more of both dye and autofluorescence. In this order, size plays no part."""
    brightness = np.log(np.maximum(dye[rows], 1e-3))
    sizes = np.column_stack([np.ones(len(rows)), _logarithms(scatter[:, rows])])
    return rows[np.argsort(brightness - sizes @ np.linalg.lstsq(sizes, brightness, rcond=None)[0])]


def refuse_if_off_scale(events: ControlEvents) -> None:
    """For a control that shows no positives."""
    if (count := events.saturated.shape[1]) >= max(FEWEST_POSITIVES, 0.002 * events.light.shape[1]):
        raise FlowvizError(
            f"Its positives are off scale: {count:,} events are saturated. Use less stain or a lower gain."
        )


def _enough(rows: Rows, events: ControlEvents) -> Rows:
    if len(rows) >= FEWEST_POSITIVES:
        return rows
    refuse_if_off_scale(events)
    raise FlowvizError(
        f"Only {len(rows)} events stand clear of the negatives, and a row needs {FEWEST_POSITIVES}. "
        "If all of its events are stained, add an unstained tube. Otherwise use a brighter stain, or beads."
    )


def _brightest(rows: Rows, dye: Floats, span: float) -> Rows:
    ordered = np.sort(dye[rows])
    top = ordered[-max(FEWEST_POSITIVES, len(rows) // 30)]
    return np.compress(dye[rows] >= min(top / span, top), rows)


def _logarithms(scatter: Floats) -> Floats:
    return np.log(np.maximum(scatter, 1e-3), dtype=np.float64).T


def _main_cloud(scatter: Floats, rows: Rows, dye: Floats) -> tuple[Range, Range]:
    """A box round the scatter cloud that holds most of the stain. Clumps are bright, but few and diffuse."""
    points = _logarithms(scatter[:, rows])
    scaled = points / np.maximum(robust_sd(_logarithms(thinned(scatter, 2000)).T), 1e-3)
    distances = np.linalg.norm(scaled[:, None] - scaled, axis=2)
    weights = np.clip(dye[rows], 0, np.quantile(dye[rows], 0.75))
    peak = np.argmax(np.exp(-0.5 * (distances / 0.4) ** 2) @ weights)
    inside = distances[peak] <= np.quantile(distances[peak], 0.4)
    for _ in range(4):
        centre, reach = np.median(points[inside], axis=0), GATE_REACH * robust_sd(points[inside].T) + 1e-3
        inside = (np.abs(points - centre) <= reach).all(axis=1)
    forward, side = ((float(low), float(high)) for low, high in np.exp([centre - reach, centre + reach]).T)
    return forward, side


def _within(scatter: Floats, gate: tuple[Range, Range]) -> NDArray[np.bool_]:
    low, high = np.array(gate).T[:, :, None]
    return np.asarray(((scatter >= low) & (scatter <= high)).all(axis=0))


def _matched(
    events: ControlEvents, positives: Rows, dim: Rows, unstained: ControlEvents | None
) -> tuple[Rows, bool, float]:
    """The tube's own negatives, unless the unstained tube's are clearly more like the positives."""
    sources = [(events, dim)] * (len(dim) >= FEWEST_POSITIVES)
    if unstained is not None and len(unstained.scatter) == len(events.scatter):
        sources.append((unstained, np.arange(unstained.light.shape[1])))
    if not sources:
        raise FlowvizError("It has too few negative events to compare with. Add an unstained tube.")
    each = int(np.clip(MOST_NEGATIVES // len(positives), 1, 10))
    if not len(events.scatter):
        source, rows = sources[0]
        return (
            np.resize(evenly(rows, each * len(positives)), (len(positives), each)),
            source is not events,
            0.0,
        )
    points = _logarithms(events.scatter[:, positives])
    widths = np.maximum(robust_sd(points.T), 0.01)
    found = []
    for source, rows in sources:
        pool = evenly(rows, 12_000)
        tree = scipy.spatial.cKDTree(
            _logarithms(source.scatter[:, pool]) / widths, balanced_tree=False, compact_nodes=False
        )
        # Far from any negative a search is slow, and which of the distant ones it finds hardly matters.
        distances, nearest = tree.query(points / widths, list(range(1, each + 1)), eps=0.5)
        found.append((pool[nearest], source is not events, float(np.median(distances[:, 0]))))
        if found[0][2] < 0.12:
            break
    return found[-1] if 1.5 * found[-1][2] < found[0][2] else found[0]
