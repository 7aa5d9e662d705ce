"""Edits to matrices, and to which one each sample uses. Gates follow by themselves."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.controls.events import detectors_of
from flowviz.cytometry.matrix_choice import NamedMatrix, compensate
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, MatrixEntry, SampleEntry
from flowviz.experiment.edits.samples import change_samples
from flowviz.experiment.tube import Tube


def switch_compensation(document: Document, sample_ids: Iterable[str], on: bool) -> Document:
    """With compensation on or off for these samples. Each remembers its matrix."""
    return change_samples(document, sample_ids, lambda entry: entry.but(compensated=on))


def store_matrix(document: Document, matrix: NamedMatrix, name: str = "") -> tuple[Document, str]:
    """The document with this matrix, and its id. One that is already there keeps its id and name."""
    for key, entry in document.matrices.items():
        if entry.matrix == matrix:
            return document, key
    number = next(n for n in count(1) if f"matrix{n}" not in document.matrices)
    key, entry = f"matrix{number}", MatrixEntry(name=name or f"Matrix {number}", matrix=matrix)
    return document.but(matrices={**document.matrices, key: entry}), key


def set_matrix(
    document: Document, tubes: Sequence[Tube], matrix: NamedMatrix | None, name: str = ""
) -> Document:
    """With these tubes compensated by `matrix`, or by their files' own if it is None.

    `name` is what a new matrix is called. It is refused if any of the tubes cannot take it. The matrices
    that they had stay in the experiment.
    """
    key = None
    if matrix is not None:
        for tube in tubes:
            compensate(tube.sample, matrix)
        document, key = store_matrix(document, matrix, name)
    return assign_matrix(document, [tube.id for tube in tubes], key)


def assign_matrix(document: Document, sample_ids: Iterable[str], key: str | None) -> Document:
    """As `set_matrix`, by ids and with no file opened. A sample that it does not fit gets no counts."""
    return change_samples(document, sample_ids, lambda entry: _given(entry, key))


def editable_matrix(sample: Sample, given: NamedMatrix | None) -> NamedMatrix | None:
    """What a matrix editor shows for a sample as read: the matrix that it was `given`, or else its file's.

    A file with none gets the identity over its fluorescence channels, to start one by hand.
    """
    if given is not None:
        return given
    if (held := sample.spillover or sample.file_matrix) is not None:
        return NamedMatrix.of(held, sample)
    positions = [channel.index for channel in detectors_of(sample)]
    if len(positions) < 2:
        return None
    return NamedMatrix.of(Spillover(positions, np.eye(len(positions))), sample)


def edit_coefficient(
    document: Document, tube: Tube, row: int, column: int, fraction: float, shared: bool = False
) -> Document:
    """With one entry of this tube's `editable_matrix` changed.

    Args:
        document: The latest, whose matrix is edited even if `tube` is from an earlier revision.
        tube: The sample whose matrix is edited.
        row: The dye, counted from 0.
        column: The detector, counted from 0.
        fraction: The share of the dye's signal that reaches the detector: 0.225 for 22.5 %.
        shared: Whether the other samples that use the matrix change too. By default they keep the old one.
    """
    key = document.sample(tube.id).matrix
    matrix = editable_matrix(tube.sample, document.matrices[key].matrix if key else None)
    if matrix is None or row not in range(len(matrix.rows)) or column not in range(len(matrix.rows[row])):
        raise FlowvizError("The matrix has no such entry.")
    rows = [list(values) for values in matrix.rows]
    rows[row][column] = float(fraction)
    edited = replace(matrix, rows=tuple(map(tuple, rows)))
    if edited == matrix:
        return document
    sharing = [entry.id for entry in document.samples if shared and key and entry.matrix == key]
    others = assign_matrix(document, [tube.id, *sharing], None)
    if key and key not in others.matrices_in_use:  # nothing else has it, so it changes in place
        matrices = dict(others.matrices)
        if any(entry.matrix == edited for entry in matrices.values()):
            del matrices[key]
        else:
            matrices[key] = matrices[key].but(matrix=edited)
        others = others.but(matrices=matrices)
    changed = set_matrix(others, [tube], edited)
    new_key, was_on = changed.sample(tube.id).matrix, {each.id: each.compensated for each in document.samples}
    rest = [each for each in sharing if each != tube.id]
    return change_samples(
        changed, rest, lambda entry: _given(entry, new_key).but(compensated=was_on[entry.id])
    )


def mark_controls(document: Document, sample_ids: Iterable[str], control: bool = True) -> Document:
    """With these samples counted as compensation controls, or as ordinary tubes, whatever their names."""
    return change_samples(document, sample_ids, lambda entry: entry.but(control=control))


def set_matrix_options(document: Document, **options: Any) -> Document:
    """With these fields of the `MatrixOptions` changed. No sample's matrix changes."""
    return document.but(matrix_options=replace(document.matrix_options, **options))


def correct_control(document: Document, sample_id: str, **choices: Any) -> Document:
    """With these fields of a control's `ControlChoices` changed. None leaves one to be found again."""
    return change_samples(
        document,
        [sample_id],
        lambda entry: entry.but(control_choices=replace(entry.control_choices, **choices)),
    )


def _given(entry: SampleEntry, key: str | None) -> SampleEntry:
    others = {dataset: each for dataset, each in entry.matrices.items() if dataset != entry.dataset}
    if key is None:
        return entry.but(matrices=others)
    return entry.but(matrices={**others, entry.dataset: key}, compensated=True)
