"""A set of controls, and the matrix that they give."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.controls.events import Floats
from flowviz.cytometry.controls.fit import Stain
from flowviz.cytometry.inline import inline_table
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

if TYPE_CHECKING:
    from pandas import DataFrame

AUTOFLUORESCENCE = "Autofluorescence"


@dataclass(frozen=True, eq=False)
class Control:
    """One tube, and what came of it."""

    sample: Sample
    name: str
    key: str = ""  # its row's name: its detector or, when unmixing, its dye
    is_unstained: bool = False
    stain: Stain | None = None
    unstained: Sample | None = None  # the tube that was at hand for its negatives
    fault: str = ""  # why it gives no row
    cautions: tuple[str, ...] = ()
    is_spare: bool = False  # another control of the same dye gives the row


@dataclass(frozen=True, eq=False)
class ComputedMatrix:
    """What `flowviz.compute_spillover` found.

    Attributes:
        detectors: The columns' names.
        controls: Every tube, the unstained ones included.
        spectral: Whether the matrix unmixes into new channels.
        autofluorescence: The unstained spectrum, if it is a component.
        weights: Each detector's weight in unmixing, if they differ.
    """

    detectors: tuple[str, ...]
    controls: tuple[Control, ...]
    spectral: bool = False
    autofluorescence: Floats | None = None
    weights: tuple[float, ...] = ()

    @property
    def flags(self) -> dict[str, str]:
        """What is wrong with each control that gives no row, or that deserves a look, by its name."""
        found = {each.name: each.fault or " ".join(each.cautions) for each in self.controls}
        return {name: reason for name, reason in found.items() if reason}

    @property
    def stains(self) -> list[tuple[str, Stain]]:
        """The sound controls that give the rows, each with its row's name."""
        return [(each.key, each.stain) for each in self._keyed if each.stain and not each.fault]

    @property
    def spectra(self) -> dict[str, Floats]:
        """The sound rows, by name."""
        rows = {key: stain.spectrum for key, stain in self.stains}
        return rows if self.autofluorescence is None else {**rows, AUTOFLUORESCENCE: self.autofluorescence}

    @property
    def _keyed(self) -> list[Control]:
        return [each for each in self.controls if not each.is_unstained and not each.is_spare]

    def to_frame(self) -> DataFrame:
        """A row for each control and a column for each detector, as fractions. An unsound row is NaN."""
        import pandas as pd

        missing = np.full(len(self.detectors), np.nan)
        rows = [(c.key, c.stain.spectrum if c.stain and not c.fault else missing) for c in self._keyed]
        rows += [] if self.autofluorescence is None else [(AUTOFLUORESCENCE, self.autofluorescence)]
        return pd.DataFrame([row for _, row in rows], [key for key, _ in rows], list(self.detectors))

    @property
    def matrix(self) -> NamedMatrix:
        """The matrix for `flowviz.compensate`. It is refused while any control is unsound."""
        if faulty := [each for each in self.controls if each.fault]:
            raise FlowvizError(
                f"{faulty[0].name} gives no row. {faulty[0].fault} Correct it, or leave it out."
            )
        return self.sound_matrix

    @property
    def sound_matrix(self) -> NamedMatrix:
        """The matrix of the sound controls alone. A detector that has none is taken to hold no dye."""
        if not self.stains:
            raise FlowvizError("There is no single-stain control that gives a row.")
        dyes = tuple(self.spectra) if self.spectral else ()
        rows = np.array(list(self.spectra.values())) if self.spectral else np.eye(len(self.detectors))
        for _, stain in () if self.spectral else self.stains:
            rows[stain.detector] = stain.spectrum
        rows = rows.round(6) + 0.0
        Spillover(range(len(self.detectors)), rows, dyes)  # refuses dyes that cannot be told apart
        return NamedMatrix(self.detectors, tuple(map(tuple, rows.tolist())), dyes, self.weights)

    def _repr_html_(self) -> str:
        table = (100 * self.to_frame()).round(2).reset_index(names="dye")
        flags = "".join(f" {name}: {reason}" for name, reason in self.flags.items())
        return inline_table(f"Spillover, in percent.{flags}", table)
