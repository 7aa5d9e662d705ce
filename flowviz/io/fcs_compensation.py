"""What an FCS file's keywords say about compensation: the matrix to apply, or why there is none."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.compensation import CompensationState, Spillover, is_placeholder
from flowviz.cytometry.sample import IDENTITY_MATRIX, NO_COMPENSATION, Sample
from flowviz.errors import FlowvizError
from flowviz.io import limits
from flowviz.io.fcs_text import number

_MATRIX_KEYWORDS = ("$SPILLOVER", "SPILL", "SPILLOVER", "$SPILL")
_LOAD_ONE = "Load one from a CSV file or from another sample."
_REJECTED = "uncompensated, matrix rejected"
_EVENTS_LOOKED_AT = 2000
_LARGEST_TRANSFORMED = 20  # arcsinh and logicle values stay below this; recorded ones go far above


def with_file_compensation(sample: Sample, version: str) -> Sample:
    """The sample with its file's matrix, or with the reason why it has none. This never refuses."""
    keywords = sample.keywords
    types = [keywords.get(f"$P{channel.index + 1}TYPE", "").lower() for channel in sample.channels]
    if any(kind.startswith("unmixed") for kind in types):
        # A matrix in such a file is a correction made after unmixing, which the values do not yet include.
        sample = sample.saved_compensated("The values are already unmixed.", "unmixed in the file")
    sample = _with_stored_matrix(sample)
    if version == "2.0" and _exported_compensated(sample):
        return sample.saved_compensated(
            "The values were already compensated when this FCS 2.0 dataset was saved."
        )
    if sample.spillover is not None:
        # flowCore keeps the matrix when it saves values that it has compensated and transformed.
        saved_by_r = keywords.get("TRANSFORMATION") == "custom"
        if saved_by_r and looks_transformed(sample, sample.spillover.channels, _LARGEST_TRANSFORMED):
            return sample.saved_compensated(
                "The values were saved already transformed, so no matrix applies to them."
            )
        return sample
    if _spills(keywords.get("ANALOG_COMP", "")):
        return sample.saved_compensated("The cytometer already compensated the values in hardware.")
    if sample.already_compensated:
        return sample
    has_matrix = any(map(keywords.get, _MATRIX_KEYWORDS))
    if not has_matrix and (_spills(keywords.get("$COMP", "")) or _subtracts(sample)):
        note = "The file has only an old-style matrix ($COMP or $DFC), which may already have been applied."
        state = CompensationState(NO_COMPENSATION, f"{note} If it was not, load it from a CSV file.")
        sample = replace(sample, as_stored=state)
    elif "raw_fluorescence" in types and sample.as_stored.label == NO_COMPENSATION:
        note = f"The values are raw spectral detector signals, not yet unmixed. {sample.as_stored.reason}"
        sample = replace(sample, as_stored=CompensationState(NO_COMPENSATION, note))
    return sample.judged_by_names()


def looks_transformed(sample: Sample, positions: Sequence[int], ceiling: float) -> bool:
    """Whether these channels stay under `ceiling`, in events taken from all through the file."""
    rows = slice(None, None, max(1, sample.n_events // _EVENTS_LOOKED_AT))
    values = sample.columns(positions, compensated=False, rows=rows)
    values = values[np.isfinite(values)]
    return bool(values.size and values.max() <= ceiling)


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


def _spills(text: str) -> bool:
    """Whether a matrix keyword has a non-zero entry off its diagonal."""
    try:
        matrix = _split(text)[1]
    except FlowvizError:
        return False
    return bool(matrix[~np.eye(len(matrix), dtype=bool)].any())


def _with_stored_matrix(sample: Sample) -> Sample:
    states = []
    for keyword in filter(sample.keywords.get, _MATRIX_KEYWORDS):
        try:
            pieces, matrix = _split(sample.keywords[keyword])
            if (np.diag(matrix) == 100).all():
                matrix = matrix / 100
            if is_placeholder(matrix):
                states.append(IDENTITY_MATRIX)
                continue
            names = _names(pieces, len(matrix), sample)
            return sample.with_file_matrix(Spillover.from_names(names, matrix, sample.channels))
        except FlowvizError as error:
            states.append(CompensationState(_REJECTED, f"The file's {keyword} is not applied. {error}"))
    if states and sample.already_compensated:
        rejections = [state.reason for state in states if state.label == _REJECTED]
        states = [replace(sample.as_stored, reason=" ".join([sample.as_stored.reason, *rejections[:1]]))]
    return replace(sample, as_stored=states[0]) if states else sample


def _split(text: str) -> tuple[list[str], NDArray[np.float64]]:
    """Split "n, names, n × n numbers" into whatever stands for the names, and the matrix."""
    first, *parts = text.rstrip(", ").split(",")
    try:
        size = int(first)
        if 0 < size <= limits.MAX_CHANNELS and 0 <= len(parts) - size * size <= 4 * size:
            entries = [float(part) for part in parts[-size * size :]]
            return parts[: -size * size], np.array(entries).reshape(size, size)
    except ValueError:
        pass
    raise _malformed()


def _names(pieces: list[str], size: int, sample: Sample) -> list[str]:
    """The matrix's names, with those that hold a comma put together again."""
    text = "\0" + "\0".join(piece.strip() for piece in pieces) + "\0"
    for channel in sample.channels if len(pieces) > size else ():
        broken = "\0".join(piece.strip() for piece in channel.name.split(","))
        text = text.replace(f"\0{broken}\0", f"\0{channel.name}\0")
    names = text[1:-1].split("\0")
    if len(names) != size:
        raise _malformed()
    return names


def _malformed() -> FlowvizError:
    return FlowvizError(f"The matrix is malformed. {_LOAD_ONE}")
