"""What an FCS file says about compensation: the matrix to apply, or why there is none."""

import re
import zlib
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry import stored_values
from flowviz.cytometry.compensation import CompensationState, Spillover, is_placeholder
from flowviz.cytometry.sample import COMPENSATED_IN_FILE, IDENTITY_MATRIX, NO_COMPENSATION, Sample
from flowviz.errors import FlowvizError
from flowviz.io.fcs_spillover import has_entries, has_spill, parse_matrix
from flowviz.io.fcs_text import number

# Our own files say how they stand, since one population's values are too few to judge by.
AWAITS_MATRIX = "FLOWVIZ_UNCOMPENSATED"  # holds `seal_of` the values, so it lapses if a program changes them
NEEDS_NO_MATRIX = "FLOWVIZ_COMPENSATED"
_SEALED_EVENTS = 100
_MATRIX_KEYWORDS = ("$SPILLOVER", "SPILL", "SPILLOVER", "$SPILL")
_REJECTED = "uncompensated, matrix rejected"


def with_file_compensation(sample: Sample, version: str) -> Sample:
    """The sample with its file's matrix, or with the reason why it has none. This never refuses."""
    keywords = sample.keywords
    types = [keywords.get(f"$P{channel.index + 1}TYPE", "").lower() for channel in sample.channels]
    if any(kind.startswith("unmixed") for kind in types):
        # A matrix in such a file is a correction made after unmixing, which the values do not yet include.
        sample = sample.saved_compensated("The values are already unmixed.", "unmixed in the file")
    if stated := keywords.get(NEEDS_NO_MATRIX):
        label = (
            stated if stated in ("unmixed in the file", "transformed in the file") else COMPENSATED_IN_FILE
        )
        sample = sample.saved_compensated(f"The values were exported as already {label.split()[0]}.", label)
    held = [name for name in _MATRIX_KEYWORDS if keywords.get(name) and has_entries(keywords[name])]
    sample = _with_stored_matrix(sample, held)
    if version == "2.0" and _exported_compensated(sample):
        return sample.saved_compensated(
            "The values were already compensated when this FCS 2.0 dataset was saved."
        )
    if sample.spillover is not None:
        first = np.arange(min(sample.n_events, _SEALED_EVENTS))
        is_sealed = AWAITS_MATRIX in keywords and keywords[AWAITS_MATRIX] == seal_of(sample, first)
        return sample if is_sealed else _judged_by_values(sample, sample.spillover)
    if has_spill(keywords.get("ANALOG_COMP", "")):
        return sample.saved_compensated("The cytometer already compensated the values in hardware.")
    if sample.already_compensated:
        return sample
    if not held and (has_spill(keywords.get("$COMP", "")) or _subtracts(sample)):
        note = "The file has only an old-style matrix ($COMP or $DFC), which may already have been applied."
        state = CompensationState(NO_COMPENSATION, f"{note} If it was not, load it from a CSV file.")
        sample = replace(sample, as_stored=state)
    elif "raw_fluorescence" in types:
        note = f"The values are raw spectral detector signals, not yet unmixed. {sample.as_stored.reason}"
        sample = replace(sample, as_stored=replace(sample.as_stored, reason=note))
    return sample.judged_by_names()


def seal_of(sample: Sample, rows: NDArray[np.intp]) -> str:
    """A checksum of the stored values of the first of these events."""
    values = sample.columns(range(len(sample.channels)), compensated=False, rows=rows[:_SEALED_EVENTS])
    return f"{zlib.crc32(np.nan_to_num(values).astype('<f8').tobytes()):08x}"


def _judged_by_values(sample: Sample, spillover: Spillover) -> Sample:
    """The sample, with its matrix left off if the values have already had it. Programs keep it regardless."""
    stored = stored_values.stored_subsample(sample, spillover.channels)
    stains = [sample.channels[position] for position in spillover.channels]
    transformed_in_r = sample.keywords.get("TRANSFORMATION") == "custom"  # flowCore's mark
    if stored_values.looks_transformed(stored, stains, transformed_in_r):
        return sample.saved_compensated(
            "The values were saved already transformed, a step that follows compensation, so the file's "
            "matrix is not applied.",
            "transformed in the file",
        )
    if stored_values.looks_compensated(stored, spillover):
        return sample.saved_compensated(
            "The values look already compensated: the file's matrix would drive whole populations far "
            "below zero, so it is not applied."
        )
    return sample


def _exported_compensated(sample: Sample) -> bool:
    """Whether the keywords of an FCS 2.0 dataset show that its values are compensated."""
    # FACSDiva writes APPLY COMPENSATION on recorded values too. Only its FCS 2.0 export acts on it.
    diva_export = sample.keywords.get("APPLY COMPENSATION", "").upper() == "TRUE" and any(
        channel.log_floor is not None for channel in sample.channels
    )
    return diva_export or _subtracts(sample)


def _subtracts(sample: Sample) -> bool:
    """Whether a $DFCiTOj keyword takes a share of one channel from another."""
    return any(
        (pair := re.fullmatch(r"\$DFC(\d+)TO(\d+)", keyword)) and pair[1] != pair[2] and number(value)
        for keyword, value in sample.keywords.items()
    )


def _with_stored_matrix(sample: Sample, keywords: list[str]) -> Sample:
    """The sample under the first usable matrix in these keywords, or with the reason why none is."""
    rejections = []
    for keyword in keywords:
        try:
            names, matrix = parse_matrix(sample.keywords[keyword], sample.channels)
            if is_placeholder(matrix):
                continue
            if not names:
                raise FlowvizError("The matrix is malformed: it does not name its detectors.")
            return sample.with_file_matrix(Spillover.from_names(names, matrix, sample.channels))
        except FlowvizError as error:
            rejections.append(f"The file's {keyword} is not applied. {error}")
    if sample.already_compensated:
        state = replace(sample.as_stored, reason=" ".join([sample.as_stored.reason, *rejections[:1]]))
    elif rejections:
        state = CompensationState(_REJECTED, rejections[0])
    else:
        state = IDENTITY_MATRIX if keywords else sample.as_stored
    return replace(sample, as_stored=state)
