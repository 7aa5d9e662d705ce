"""Find the line through a group of events on which a dip shows best."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.candidates import find_candidates, nearest
from flowviz.density.modes.dips import Singles, deepest_dips
from flowviz.density.modes.ellipsoid import fit_ellipsoid, squared_lengths
from flowviz.density.modes.options import Options

_CLEAR_DEPTH = 1.0
_LINES_KEPT = (12, 6, 3, 2)
_SETTLING_ROUNDS = 3
_RIDGE = 0.1


@dataclass(frozen=True)
class Cut:
    depth: float
    line: Singles
    """Each event's place on the line, with the valley at zero."""


class Group:
    """Events (d, n) in coordinates of their own, so that no unit and no correlation hides a dip."""

    def __init__(self, events: Singles) -> None:
        shape = fit_ellipsoid(events)
        self._variables = shape.standardise(events)
        self._components = shape.axes @ self._variables
        variances = shape.lengths**2 + _RIDGE * len(events) / events.shape[1]
        self._white = self._components / np.sqrt(variances)[:, None]
        self._weights = shape.weights / shape.weights.sum()
        self._radii = squared_lengths(self._white)
        self._leverage = np.minimum(self._weights * (1 + self._radii), 0.9)

    def best_cut(self, options: Options) -> Cut:
        """The deepest dip along a variable, a principal axis, or a line between candidate modes."""
        if len(self._variables) == 1:
            return _deepest(self._variables)[0]
        cut, sides = _deepest(np.concatenate([self._variables, self._components]), _LINES_KEPT[0])
        if cut.depth > _CLEAR_DEPTH:
            return self._turn(cut, sides[:2], _LINES_KEPT[-1:])
        targets = np.concatenate([sides, self._unusual_sides(), self._candidate_sides(options)])
        return self._turn(cut, targets, _LINES_KEPT)

    def cut_between(self, in_first: NDArray[np.bool_]) -> Cut:
        """The deepest dip that lies between the centres of two known parts of the group."""
        parts = np.stack([in_first, ~in_first]) * self._weights
        parts /= parts.sum(axis=1, keepdims=True)
        cut, sides = _deepest(self._separate(in_first[None].astype(np.float32)), 1, parts)
        if cut.depth > _CLEAR_DEPTH or len(self._variables) == 1:
            return cut
        plain, plain_sides = _deepest(np.concatenate([self._variables, self._components]), 2, parts)
        return self._turn(_deeper(cut, plain), np.concatenate([sides, plain_sides]), (2, 2), parts)

    def _turn(
        self, best: Cut, targets: Singles, schedule: tuple[int, ...], parts: Singles | None = None
    ) -> Cut:
        """Turn each line to part the two sides of its valley better, keeping fewer lines each round."""
        for kept in schedule:
            cut, targets = _deepest(self._separate(targets), kept, parts)
            best = _deeper(best, cut)
        return best

    def _separate(self, targets: Singles) -> Singles:
        """Fisher's discriminant for each row of targets, as a least-squares fit.

        Each event is placed by the fit to all the others. Its own pull would open a gap that is not there.
        """
        centred = targets - (targets @ self._weights)[:, None]
        lines: Singles = ((centred * self._weights) @ self._white.T) @ self._white
        lines -= centred * self._leverage
        lines /= 1 - self._leverage
        # With nothing to fit, the correction is all that is left, and it would show the targets as a gap.
        lines[np.einsum("ij,ij->i", lines, centred) <= 0] = 0
        return lines

    def _unusual_sides(self) -> Singles:
        """Halves along the most skewed line and the lines of extreme kurtosis, where mixtures show."""
        pull = self._white * (self._weights * np.minimum(self._radii, 4 * len(self._white) + 20))
        kurtosis_axes = np.linalg.eigh(pull @ self._white.T).eigenvectors.T
        directions = np.vstack([pull.sum(axis=1), kurtosis_axes[:2], kurtosis_axes[2:][-3:]])
        return _deepest(directions @ self._white, len(directions))[1]

    def _candidate_sides(self, options: Options) -> Singles:
        """Each candidate's events against the rest, and against those of the candidate next to it."""
        locations = find_candidates(self._components, options)
        if len(locations) < 2:
            return np.empty((0, self._white.shape[1]), np.float32)
        owner = nearest(locations, self._components[: locations.shape[1]])
        for _ in range(_SETTLING_ROUNDS):
            owned = (owner == np.flatnonzero(np.bincount(owner))[:, None]).astype(np.float32)
            pull = owned * self._weights
            locations = pull @ self._components.T / pull.sum(axis=1, keepdims=True)
            owner = nearest(locations, self._components)
        distances = ((locations[:, None] - locations) ** 2).sum(axis=2)
        np.fill_diagonal(distances, np.inf)
        owned /= owned.sum(axis=1, keepdims=True)
        return np.concatenate([owned, owned - owned[distances.argmin(axis=1)]])


def _deeper(first: Cut, second: Cut) -> Cut:
    return second if second.depth > first.depth else first


def _deepest(lines: Singles, kept: int = 1, parts: Singles | None = None) -> tuple[Cut, Singles]:
    """The best cut, and for the `kept` best lines each event's side of the valley as 0 or 1."""
    dips = deepest_dips(lines, None if parts is None else parts @ lines.T)
    best = np.argsort(-dips.depth, kind="stable")[:kept]
    centred = lines[best] - dips.position[best, None]
    return Cut(float(dips.depth[best[0]]), centred[0]), (centred > 0).astype(np.float32)
