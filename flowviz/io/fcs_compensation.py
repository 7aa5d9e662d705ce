"""What an FCS file's keywords say about compensation."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.sample import IDENTITY_MATRIX, Sample
from flowviz.errors import FlowvizError
from flowviz.io import limits

_MATRIX_KEYWORDS = ("$SPILLOVER", "SPILL", "SPILLOVER", "$SPILL")


def with_file_compensation(sample: Sample) -> Sample:
    """The sample with its file's matrix, or with the reason why it has none. This never refuses."""
    sample = sample.judged_by_names()
    if sample.already_compensated:
        return sample
    notes = []
    for keyword in filter(sample.keywords.get, _MATRIX_KEYWORDS):
        try:
            names, matrix = _parse(sample.keywords[keyword])
            if np.array_equal(matrix, np.eye(len(names))):
                notes.append(IDENTITY_MATRIX)
            else:
                return sample.with_spillover(Spillover.from_names(names, matrix, sample.channels))
        except FlowvizError as error:
            notes.append(f"The file's {keyword} is not applied. {error}")
    return replace(sample, compensation_note=notes[0]) if notes else sample


def _parse(text: str) -> tuple[list[str], NDArray[np.float64]]:
    """Split "n, n names, n × n numbers"."""
    malformed = FlowvizError("The matrix is malformed. Load one from a CSV file or from another sample.")
    try:
        first, *parts = text.rstrip(", ").split(",", limits.MAX_CHANNELS * (limits.MAX_CHANNELS + 1))
        size = int(first)
        matrix = np.array([float(part) for part in parts[size:]]).reshape(size, size)
    except ValueError:
        raise malformed from None
    return [name.strip() for name in parts[:size]], matrix
