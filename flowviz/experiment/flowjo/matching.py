"""Telling which file a workspace's sample is, under any name, from the keywords that FlowJo copied."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from flowviz.cytometry.sample import Sample
from flowviz.experiment.flowjo.record import FileDescription
from flowviz.io.fcs_text import number
from flowviz.io.flowjo.matrices import flowjo_name
from flowviz.io.flowjo.records import WorkspaceSample

_ACQUISITION = ("$BTIM", "$ETIM", "$BEGINDATETIME", "GUID")  # another value means another recording
_LABELS = (
    "$FIL",
    "$DATE",
    "$SRC",
    "$SMNO",
    "$WELLID",
    "WELL ID",
    "TUBE NAME",
    "TUBENAME",
)  # users edit these


class Evidence(NamedTuple):
    """That a file is a sample's. More is better, and the first counts most."""

    acquisition: int  # keywords that agree
    name: bool
    labels: int  # keywords that agree, less those that do not


def describe(samples: Mapping[str, WorkspaceSample]) -> dict[str, FileDescription]:
    """What is known of each sample's file, by the same ids."""
    shapes = {}
    for key, sample in samples.items():
        total = number(sample.keywords.get("$TOT", ""))
        shapes[key] = sample.count if total is None else int(total), tuple(map(flowjo_name, sample.labels))
    uses = Counter(shapes.values())
    return {
        key: FileDescription(
            events=shapes[key][0],
            channels=shapes[key][1],
            names=(sample.file_name.casefold(), sample.name.casefold()),
            marks=tuple((k, v[:200]) for k in (*_ACQUISITION, *_LABELS) if (v := sample.keywords.get(k))),
            is_distinct=uses[shapes[key]] == 1,
        )
        for key, sample in samples.items()
    }


def evidence(wanted: FileDescription, sample: Sample, file_name: str) -> Evidence | None:
    """How well `sample`, read from a file of this name, fits. None if it is another, or could as well be."""
    channels = {flowjo_name(channel.name) for channel in sample.recorded_channels}
    if wanted.events not in (None, sample.n_events) or not channels.issuperset(wanted.channels):
        return None
    agree = {k: own[:200] == v for k, v in wanted.marks if (own := sample.keywords.get(k, "").strip())}
    acquisition = [agree[name] for name in _ACQUISITION if name in agree]
    labels = [agree[name] for name in _LABELS if name in agree]
    found = Evidence(len(acquisition), file_name.casefold() in wanted.names, 2 * sum(labels) - len(labels))
    is_only_one = wanted.is_distinct and wanted.events is not None and bool(wanted.channels)
    is_settled = acquisition or found.name or (all(labels) and (agree.get("$FIL") or is_only_one))
    return found if all(acquisition) and is_settled else None
