"""How well a matrix fits its controls or a stained tube, and how much spread it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.controls.events import Floats, quantiles, robust_sd
from flowviz.cytometry.controls.fit import Stain
from flowviz.cytometry.matrix_choice import NamedMatrix

FEWEST_BRIGHT = 30


@dataclass(frozen=True)
class PairCheck:
    """One dye (`row`) against the channel of another (`column`), both as positions among a matrix's rows."""

    row: int
    column: int
    lean: float  # the share of the dye's signal that is left there; negative if too much is taken away
    error: float = 0.0  # its standard error
    suggested: float | None = None  # the coefficient that the control gives, in a square matrix

    @property
    def severity(self) -> float:
        """The part of the lean that noise cannot explain."""
        return max(abs(self.lean) - 2 * self.error, 0.01 * abs(self.lean))


def similarity(spectra: Floats) -> Floats:
    """The cosine between each two rows: 1 for the same spectrum, 0 for two that share no detector."""
    units = spectra / np.linalg.norm(spectra, axis=1, keepdims=True)
    return np.asarray(units @ units.T)


def complexity(spectra: Floats) -> float:
    """The condition number of the spectra: how far unmixing can magnify noise."""
    return float(np.linalg.cond(spectra))


def unmixing_of(matrix: NamedMatrix, detectors: Sequence[str]) -> Floats | None:
    """What turns light in these `detectors` into the matrix's dyes, or None if it needs others."""
    if not set(matrix.detectors) <= set(detectors):
        return None
    inverse = Spillover(range(len(matrix.detectors)), matrix.rows, matrix.dyes, matrix.weights).inverse
    placed = np.zeros((inverse.shape[1], len(detectors)))
    placed[:, [detectors.index(name) for name in matrix.detectors]] = inverse.T
    return placed


def row_of(stain: Stain, matrix: NamedMatrix, detectors: Sequence[str]) -> int | None:
    """The row of `matrix` that a control is for: its detector's, or the dye that it resembles."""
    if not matrix.dyes:
        name = detectors[stain.detector]
        return matrix.detectors.index(name) if name in matrix.detectors else None
    own = stain.spectrum[[detectors.index(name) for name in matrix.detectors]]
    alike = similarity(np.vstack([own, matrix.rows]))[0, 1:]
    return int(alike.argmax()) if alike.max() > 0.9 else None


def check_on_control(
    stain: Stain, row: int, matrix: NamedMatrix, unmixing: Floats, detectors: Sequence[str]
) -> list[PairCheck]:
    """What `matrix` leaves of this control's dye in each other channel."""
    left = unmixing @ stain.spectrum
    errors = np.sqrt(unmixing**2 @ stain.slopes.errors**2) / abs(left[row])
    own = None if matrix.dyes else stain.spectrum[[detectors.index(name) for name in matrix.detectors]]
    return [
        PairCheck(
            row, at, float(left[at] / left[row]), float(errors[at]), None if own is None else float(own[at])
        )
        for at in range(len(left))
        if at != row
    ]


def misalignment(stain: Stain, row: int, unmixing: Floats) -> tuple[Floats, Floats]:
    """The positives' median less the negatives' in each channel, read from the events alone.

    It is given as a share of the dye's signal, and in standard deviations of the negatives.
    """
    above, below = unmixing @ stain.positives, unmixing @ stain.negatives
    gaps = np.median(above, axis=1) - np.median(below, axis=1)
    signal, gaps[row] = gaps[row], 0
    return gaps / signal, gaps / (robust_sd(below) + 1e-12)


def spreading(stain: Stain, row: int, unmixing: Floats) -> Floats:
    """The dye's row of the spillover spreading matrix (Nguyen et al., Cytometry A 83, 306; 2013).

    Each entry is √(σ²₊ − σ²₋) / √ΔF, where σ is the span from the median to the 84th percentile.
    """
    (middle, high), (floor, edge) = (
        quantiles(unmixing @ light, [0.5, 0.8413]) for light in (stain.positives, stain.negatives)
    )
    added = np.maximum((high - middle) ** 2 - (edge - floor) ** 2, 0)
    spread = np.sqrt(added / max(middle[row] - floor[row], 1e-12))
    spread[row] = np.nan
    return np.asarray(spread)


def check_on_tube(values: Floats) -> list[PairCheck]:
    """Signs of a wrong coefficient in compensated events, indexed [dye, event], with no controls.

    Cells may carry both markers, so only two things count: bright events whose median in another channel is
    below zero, and bright events that lie on a thin rising line.
    """
    checks = []
    floors, typical = quantiles(values, [0.25, 0.5])
    for row, own in enumerate(values):
        bright = values[:, np.argsort(own)[-max(FEWEST_BRIGHT, len(own) // 25) :]]
        middle, spread = quantiles(bright, [0.5])[0], robust_sd(bright)
        signal = middle[row] - floors[row]
        is_lit = signal > 6 * (floors[row] - quantiles(own, [0.02])[0]) > 0
        dim = quantiles(values[:, own <= typical[row]], [0.5])[0]
        rising = (middle - dim) / (signal or 1)
        scatter = robust_sd(bright - np.outer(rising, bright[row]))
        is_line = (rising > 0) & (rising < 1) & (scatter < 0.5 * spread)
        if np.count_nonzero(rising > 0.25) > max(2, len(values) / 3):  # autofluorescence lights them all
            is_line[:] = False
        leans = np.where(is_line, rising, np.minimum(middle - np.minimum(dim, 0), 0) / (signal or 1)) * is_lit
        errors = 1.25 * spread / np.sqrt(bright.shape[1]) / (abs(signal) or 1)
        checks += [
            PairCheck(row, at, float(leans[at]), float(errors[at])) for at in range(len(values)) if at != row
        ]
    return checks
