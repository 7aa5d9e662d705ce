"""An experiment's controls: the matrix that they give, and what they say about a tube's matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

from flowviz.analysis.spillover import Given, matrix_from
from flowviz.cytometry.controls.checks import row_of, unmixing_of
from flowviz.cytometry.controls.events import Floats
from flowviz.cytometry.controls.fit import Stain
from flowviz.cytometry.controls.matrix import ComputedMatrix
from flowviz.cytometry.matrix_choice import NamedMatrix, compensate
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.tube import Tube


def control_entries(document: Document) -> list[SampleEntry]:
    return [entry for entry in document.samples if entry.is_control]


def matrix_of_controls(experiment: Experiment, document: Document | None = None) -> ComputedMatrix:
    """What the controls give, with the user's corrections. Its `controls` follow `control_entries`.

    Args:
        experiment: Opens the files.
        document: The revision to use; by default the latest.
    """
    document = document or experiment.document
    entries = control_entries(document)
    if not entries:
        raise FlowvizError(
            "This experiment has no controls. Add single-stain tubes, or mark some as controls."
        )
    given = [Given(experiment.tube(entry.id).sample, entry.name, entry.control_choices) for entry in entries]
    return matrix_from(given, document.matrix_options)


@dataclass(frozen=True, eq=False)
class ControlsUnder:
    """The sound controls, as some matrix sees them."""

    detectors: tuple[str, ...]
    unmixing: Floats  # turns light in those detectors into the matrix's dyes
    stains: dict[int, Stain]  # by the matrix's row


def controls_under(computed: ComputedMatrix, matrix: NamedMatrix) -> ControlsUnder | None:
    """None if the controls are not for this matrix's detectors and dyes."""
    if (unmixing := unmixing_of(matrix, computed.detectors)) is None:
        return None
    rows = [(row_of(stain, matrix, computed.detectors), key, stain) for key, stain in computed.stains]
    stains = {row: stain for row, _, stain in rows if row is not None}
    stains |= {matrix.dyes.index(key): stain for _, key, stain in rows if key in matrix.dyes}
    return ControlsUnder(computed.detectors, unmixing, dict(sorted(stains.items()))) if stains else None


def takers(
    experiment: Experiment, sample_ids: Sequence[str], matrix: NamedMatrix
) -> tuple[list[Tube], list[str]]:
    """Of several samples, those that a matrix suits, and for each of the others why it does not."""
    tubes, reasons = [], []
    for sample_id in sample_ids:
        try:
            tube = experiment.tube(sample_id)
            if tube.sample.already_compensated and len(sample_ids) > 1:
                raise FlowvizError("Its values were saved compensated or unmixed.")
            compensate(tube.sample, matrix)
            tubes.append(tube)
        except FlowvizError as refusal:
            reasons.append(f"{experiment.document.sample(sample_id).name}: {refusal}")
    return tubes, reasons
