"""Find the line through a group of events on which a dip shows best."""

from dataclasses import dataclass, field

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
_TUBE_SHARE = 0.2
_FEWEST_IN_TUBE = 200


@dataclass(frozen=True)
class Cut:
    depth: float
    line: Singles
    """Each event's place on the line, with the valley at zero."""
    tested: NDArray[np.bool_] | slice = field(default_factory=lambda: slice(None))
    """The events among which the dip shows."""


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
        unusual = self._unusual_lines()
        targets = np.concatenate([sides, _deepest(unusual, len(unusual))[1], self._candidate_sides(options)])
        cut = self._turn(cut, targets, _LINES_KEPT)
        return self._look_closer(cut, np.concatenate([cut.line[None], unusual]))

    def cut_between(self, in_first: NDArray[np.bool_]) -> Cut:
        """The deepest dip that lies between the centres of two known parts of the group."""
        parts = np.stack([in_first, ~in_first]) * self._weights
        parts /= parts.sum(axis=1, keepdims=True)
        joining = self.line_between(in_first)[None]
        cut, sides = _deepest(joining, 1, parts)
        if cut.depth > _CLEAR_DEPTH or len(self._variables) == 1:
            return cut
        plain, plain_sides = _deepest(np.concatenate([self._variables, self._components]), 2, parts)
        cut = self._turn(_deeper(cut, plain), np.concatenate([sides, plain_sides]), (2, 2), parts)
        return self._look_closer(cut, np.concatenate([cut.line[None], joining]), parts)

    def line_between(self, in_first: NDArray[np.bool_]) -> Singles:
        """Each event's place on the line that parts two known parts best, with the first at the top."""
        line: Singles = self._separate(in_first[None].astype(np.float32))[0]
        return line

    def _look_closer(self, best: Cut, lines: Singles, parts: Singles | None = None) -> Cut:
        """Failing a dip, try only the events near each line: a wide population can bury a tight one."""
        count = int(_TUBE_SHARE * lines.shape[1])
        if best.depth > 0 or count < _FEWEST_IN_TUBE:
            return best
        directions = ((lines - (lines @ self._weights)[:, None]) * self._weights) @ self._white.T
        directions /= np.linalg.norm(directions, axis=1, keepdims=True) + np.float32(1e-30)
        tubes = np.argpartition(self._radii - (directions @ self._white) ** 2, count, axis=1)[:, :count]
        dips = deepest_dips(np.take_along_axis(lines, tubes, 1), None if parts is None else parts @ lines.T)
        row = dips.depth.argmax()
        tested = np.zeros(lines.shape[1], np.bool_)
        tested[tubes[row]] = True
        return _deeper(best, Cut(float(dips.depth[row]), lines[row] - dips.position[row], tested))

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
        # A fit that runs against its targets comes from the leave-one-out term alone, and shows a false gap.
        lines[np.einsum("ij,ij->i", lines, centred) <= 0] = 0
        return lines

    def _unusual_lines(self) -> Singles:
        """The most skewed line and the lines of extreme kurtosis, where mixtures show."""
        pull = self._white * (self._weights * np.minimum(self._radii, 4 * len(self._white) + 20))
        kurtosis_axes = np.linalg.eigh(pull @ self._white.T).eigenvectors.T
        directions = np.vstack([pull.sum(axis=1), kurtosis_axes[:2], kurtosis_axes[2:][-3:]])
        lines: Singles = directions @ self._white
        return lines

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
