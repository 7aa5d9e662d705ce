"""Searches for modes whose results are bytes, so that one process can search and another show them."""

import io
from collections.abc import Callable

import numpy as np
from pydantic import TypeAdapter

from flowviz.analysis.modes import Findings, Summary, as_channels_are_added, search_modes
from flowviz.analysis.settings import ModeSearch
from flowviz.cytometry.sample import Sample
from flowviz.density.modes import ModeTableRow
from flowviz.density.modes.options import Progress

FORMAT_VERSION = 3  # part of each record's name, so that one of another version is never read

_SUMMARY = TypeAdapter(Summary)
_STEPS = TypeAdapter(list[ModeTableRow])


def record_findings(open_sample: Callable[[], Sample], search: ModeSearch, progress: Progress) -> bytes:
    found = search_modes(open_sample(), search, progress)
    record = io.BytesIO()
    np.savez(record, summary=np.frombuffer(_SUMMARY.dump_json(found.summary), np.uint8), labels=found.labels)
    return record.getvalue()


def read_findings(record: bytes) -> Findings:
    with np.load(io.BytesIO(record)) as arrays:
        return Findings(_SUMMARY.validate_json(arrays["summary"].tobytes()), arrays["labels"])


def record_steps(open_sample: Callable[[], Sample], search: ModeSearch, progress: Progress) -> bytes:
    return _STEPS.dump_json(as_channels_are_added(open_sample(), search, progress))


def read_steps(record: bytes) -> list[ModeTableRow]:
    return _STEPS.validate_json(record)
