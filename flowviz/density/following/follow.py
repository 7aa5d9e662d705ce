"""Whether a gate's population has drifted from one tube to another, and where to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from flowviz.density.following.alignment import Fit, Mask, align_own, align_unchanged, align_whole
from flowviz.density.following.halvings import Halvings
from flowviz.density.following.mixture import Cells, Floats, Mixture, fit_mixture
from flowviz.density.modes.ties import spread_ties
from flowviz.errors import FlowvizError

Outcome = Literal["moved", "steady", "absent", "too few"]

FEWEST = 20  # cells
ABSENT = 0.04  # of its share in the reference; a population that has less is gone
STRAYED = 0.25  # the same, for one that is found apart from the others, where a remnant could pass for it
DISTINCT = 1.2  # log-likelihood that each cell of such a population must gain
SURE = 4.0  # standard errors
TRIFLE = 0.04  # of the population's width; a smaller move is none
CLEAR = 0.55  # of the misfit; a move must remove so much, since one that mimics a change in size removes less
LEAP = 2.0  # widths; no change in size mimics so long a move, so it need only lessen the misfit
UNCHANGED = 8.0  # a misfit that chance explains


@dataclass(frozen=True)
class Drift:
    """Where a gate should go: each point to `point * stretch + shift`. Unless it "moved", that is nowhere."""

    outcome: Outcome
    reason: str  # a sentence for the user
    stretch: tuple[float, float] = (1.0, 1.0)
    shift: tuple[float, float] = (0.0, 0.0)

    def move(self, vertices: ArrayLike) -> Floats:
        """The (m, 2) `vertices`, moved with the cells."""
        return np.asarray(np.asarray(vertices, np.float64) * self.stretch + self.shift)


@dataclass(frozen=True, eq=False)
class Reference:
    """A tube on which a gate is right, described once for all the tubes that follow it."""

    origin: Floats
    span: Floats
    cells: Cells
    held: Cells  # the gate's
    mixture: Mixture
    own: Mask  # the components that lie mostly in the gate
    gate: Halvings
    tube: Halvings


def find_drift(vertices: ArrayLike, reference_points: ArrayLike, points: ArrayLike) -> Drift:
    """How the population in a polygon has moved or, if the gate should stay, why.

    Args:
        vertices: The polygon, as (m, 2).
        reference_points: The (n, 2) cells of a tube on which it is right.
        points: The cells of another tube. All three are in the same units, which can be any.
    """
    from matplotlib.path import Path  # late, since it is slow to import

    corners, reference = _checked(vertices, "vertices"), _checked(reference_points, "reference_points")
    if len(corners) < 3 or not np.isfinite(corners).all():
        raise FlowvizError("A gate needs three or more vertices, and each must be finite.")
    inside = Path(corners).contains_points(reference)
    return drift_from(describe_reference(reference, inside), _checked(points, "points"))


def follow_gate(vertices: ArrayLike, reference_points: ArrayLike, points: ArrayLike) -> Floats:
    """The (m, 2) vertices, moved with their cells. If those are absent, the vertices stay.

    `find_drift` takes the same arguments, and tells whether the gate moved or why not.

    Args:
        vertices: The polygon, as (m, 2).
        reference_points: The (n, 2) cells of a tube on which it is right.
        points: The cells of another tube. All three are in the same units, which can be any.
    """
    return find_drift(vertices, reference_points, points).move(vertices)


def describe_reference(points: Floats, inside: Mask) -> Reference | None:
    """For (n, 2) `points`, of which a gate holds those `inside`. None if they are too few to follow."""
    usable = _usable(points)
    points, inside = points[usable], inside[usable]
    if inside.sum() < FEWEST:
        return None
    ends = np.vstack([np.quantile(points, [0.005, 0.995], 0), np.quantile(points[inside], [0.02, 0.98], 0)])
    origin, span = ends.min(axis=0), np.ptp(ends, axis=0)
    if not span.all():
        return None
    framed = (points - origin) / span
    cells, held = Cells.of(framed), Cells.of(framed[inside])
    mixture = fit_mixture(cells, [each for each in (framed[inside], framed[~inside]) if len(each) >= FEWEST])
    within, overall = (mixture.share_out(each)[0][:, 0, 0] for each in (held, cells))
    spread = _untied(framed)
    gate, tube = (
        Halvings.around(spread[inside], spread, 0.9),
        Halvings.around(spread.clip(0, 1), spread, 0.98),
    )
    return Reference(origin, span, cells, held, mixture, within > overall / 2, gate, tube)


def drift_from(reference: Reference | None, points: Floats) -> Drift:
    """How the gate's population has moved from the `reference` tube to the one with these (n, 2) `points`."""
    if reference is None:
        return Drift("too few", "The gate holds too few cells of the reference tube to follow.")
    cells = Cells.of(framed := (points[_usable(points)] - reference.origin) / reference.span)
    if cells.total * reference.held.total / reference.cells.total < FEWEST / 2 or cells.total < FEWEST:
        return Drift("too few", "This tube has too few cells to tell, so the gate stays.")
    mixture, own = reference.mixture, reference.own
    still, spread = Fit(np.ones(2), np.zeros(2), mixture, 0.0), _untied(framed)

    @cache
    def in_gate(fit: Fit) -> float:
        return reference.gate.misfit(fit.carry_back(spread))

    @cache
    def overall(fit: Fit) -> float:
        return in_gate(fit) + reference.tube.misfit(fit.carry_back(spread))

    def is_clear(misfit: Callable[[Fit], float], old: Fit, new: Fit) -> bool:
        if _distance(reference.held, old, new) > LEAP:
            return misfit(new) < misfit(old)
        return misfit(old) - misfit(new) > CLEAR * max(misfit(old), 0) + reference.gate.noise

    whole = align_whole(mixture, reference.cells, cells)
    unchanged = align_unchanged(mixture, whole, cells)
    whole = max(whole, unchanged, key=lambda each: each.likelihood)  # the freer fit can get stuck
    fit = unchanged if overall(unchanged) < UNCHANGED + max(overall(whole), 0) / 2 else whole
    if not (_differs(reference, cells, fit, still, own | True) and is_clear(overall, still, fit)):
        fit = still
    is_present = _kept(reference, cells, whole) >= ABSENT
    if own.any() and not own.all():
        alone = align_own(mixture, own, whole, cells)
        is_near = is_present and _distance(reference.held, alone, whole) < 1
        # Cells that the other components explain nearly as well are a neighbour's, and not the gate's.
        claimed = alone.mixture.weights[own].sum() * cells.total
        is_distinct = is_present or alone.likelihood - whole.likelihood > DISTINCT * claimed
        if is_near or (is_distinct and _kept(reference, cells, alone) >= STRAYED):
            is_present = True
            if _differs(reference, cells, alone, fit, own):
                rival = alone if _differs(reference, cells, alone, still, own) else still
                fit = rival if is_clear(in_gate, fit, rival) else fit
    if not is_present:
        return Drift("absent", "The population is absent from this tube, so the gate stays.")
    if fit is still:
        return Drift("steady", "The population has not moved.")
    shift = reference.origin * (1 - fit.stretch) + fit.shift * reference.span
    return Drift("moved", "The population has moved.", tuple(fit.stretch.tolist()), tuple(shift.tolist()))


def _kept(reference: Reference, cells: Cells, fit: Fit) -> float:
    """The gate's population in `cells`, as a multiple of its share in the reference."""
    held = reference.mixture.share_out(reference.held)[0][:, 0, 0]
    counted = reference.own if reference.own.any() else held > 0.1 * held.sum()
    share = float(fit.mixture.weights[counted].sum())
    return share / reference.mixture.weights[counted].sum() if share * cells.total >= FEWEST / 2 else 0.0


def _distance(cells: Cells, one: Fit, other: Fit) -> float:
    """How far apart two fits carry these cells, as a root mean square in their standard deviations."""
    powers = cells.powers @ cells.counts / cells.total
    centre = powers[1:3]
    widths = np.sqrt(np.maximum(powers[[3, 5]] - centre**2, 1e-12))
    apart = (one.carry(centre) - other.carry(centre)) / widths
    return float(np.sqrt(np.sum(apart**2 + (one.stretch - other.stretch) ** 2)))


def _differs(reference: Reference, cells: Cells, one: Fit, other: Fit, judged: Mask) -> bool:
    """Whether two fits place the `judged` components apart by more than chance, and enough to matter."""
    mixture = reference.mixture
    here, there = mixture.weights * reference.cells.total, one.mixture.weights * cells.total
    counts = (here * there / (here + there))[judged]
    apart = (one.carry(mixture.means) - other.carry(mixture.means))[judged]
    precisions = np.linalg.inv(mixture.covariances[judged])
    squares = np.einsum("ki,kij,kj->k", apart, precisions, apart) + 2 * np.sum(
        (one.stretch - other.stretch) ** 2
    )
    return bool(counts @ squares > max(1.5 * SURE**2, TRIFLE**2 * counts.sum()))


def _usable(points: Floats) -> Mask:
    """Not the missing values, nor the piles on the ends of an axis, which stay there whatever drifts."""
    usable: Mask = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
    for column in points.T if usable.any() else ():
        for end in (column[usable].min(initial=np.inf), column[usable].max(initial=-np.inf)):
            if np.count_nonzero(piled := column == end) > 2:
                usable &= ~piled
    return usable


def _untied(points: Floats) -> Floats:
    """Two tubes' digitised values coincide only if nothing is moved, which would speak against any move."""
    rng = np.random.default_rng(0)
    return np.column_stack([spread_ties(each, rng) if np.ptp(each) else each for each in points.T])


def _checked(given: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        raise FlowvizError(f"{name} must be numbers, with the shape (n, 2).") from None
    if array.size and (array.ndim != 2 or array.shape[1] != 2):
        raise FlowvizError(f"{name} must have the shape (n, 2), not {array.shape}.")
    return array.reshape(-1, 2)
