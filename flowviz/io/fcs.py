"""An FCS dataset's keywords, turned into channels and a place to read events from."""

import math
from dataclasses import replace
from types import MappingProxyType
from typing import IO, Literal

from flowviz.cytometry.channel import Channel, names_time
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.stored_values import stored_subsample
from flowviz.errors import FlowvizError
from flowviz.io import limits
from flowviz.io.fcs_compensation import with_file_compensation
from flowviz.io.fcs_text import COPY_AGAIN, HEADER_BYTES, Dataset, damaged, number
from flowviz.io.mapping import Mapped
from flowviz.io.packed_events import Field, PackedEvents

_EXPORT_AGAIN = "Export it again as list-mode FCS 3.1."
_MOST_DECADES = 20  # amplifiers span 3 to 8


def open_dataset(file: IO[bytes], dataset: Dataset, name: str, index: int) -> Sample:
    fields = _fields(dataset)
    start, n_events, event_bytes = _locate_events(dataset, fields)
    data = Mapped(file, dataset.base + start, n_events * event_bytes)
    events = PackedEvents(data, n_events, event_bytes, fields)
    channels = tuple(_channel(dataset, position, field) for position, field in enumerate(fields))
    sample = Sample(events, channels, name, MappingProxyType(dataset.keywords), index)
    return with_file_compensation(_mark_logarithms(sample, dataset, fields), dataset.version)


def shape(dataset: Dataset) -> tuple[int, int]:
    """The numbers of events and channels in a dataset. (0, 0) if it cannot be opened."""
    try:
        fields = _fields(dataset)
        return _locate_events(dataset, fields)[1], len(fields)
    except FlowvizError:
        return 0, 0


def _locate_events(dataset: Dataset, fields: list[Field]) -> tuple[int, int, int]:
    """Where the events start, how many there are, and the bytes in each."""
    event_bytes = sum(field.width for field in fields)
    n_events = _count_events(dataset, event_bytes)
    return _find_data(dataset, n_events * event_bytes) if n_events else 0, n_events, event_bytes


def _fields(dataset: Dataset) -> list[Field]:
    if dataset.fault:
        raise FlowvizError(dataset.fault)
    mode = dataset.keywords.get("$MODE", "L").upper()
    if mode in ("U", "C"):
        raise FlowvizError(f"It holds histograms ($MODE {mode}), not events. {_EXPORT_AGAIN}")
    n_channels = dataset.count("$PAR")
    if not n_channels:
        raise damaged("$PAR does not give the number of channels")
    limits.check_shape(0, n_channels)
    fields, offset = [], 0
    for position in range(n_channels):
        fields.append(_field(dataset, position, offset))
        offset += fields[-1].width
    return fields


def _prefix(dataset: Dataset, position: int) -> str:
    counts_from_zero = "$P0B" in dataset.keywords and f"$P{dataset.count('$PAR')}B" not in dataset.keywords
    return f"$P{position if counts_from_zero else position + 1}"


def _field(dataset: Dataset, position: int, offset: int) -> Field:
    p = _prefix(dataset, position)
    kind = (dataset.keywords.get(f"{p}DATATYPE") or dataset.keywords.get("$DATATYPE", "")).upper()
    if kind == "A":
        raise FlowvizError(
            f"Its events are ASCII text ($DATATYPE A), which FCS 3.1 deprecated. {_EXPORT_AGAIN}"
        )
    if kind not in ("I", "F", "D"):
        raise damaged("$DATATYPE is not I, F or D")
    bits = dataset.count(f"{p}B")
    if not bits or bits > 64 or (kind != "I" and bits != {"F": 32, "D": 64}[kind]):
        raise damaged(f"{p}B does not give a width that fits $DATATYPE {kind}")
    if bits % 8:
        raise FlowvizError(f"Its values are packed into {bits} bits ({p}B), not whole bytes. {_EXPORT_AGAIN}")

    field = Field(offset, bits // 8, kind != "I", _byte_order(dataset))
    top = _range(dataset, p)
    if kind == "I":
        used_bits = (math.ceil(top) - 1).bit_length() if top and top > 1 else bits
        field = replace(field, range=top or 2.0**bits, mask=2**used_bits - 1 if used_bits < bits else None)
    if _is_time(dataset, p):
        return field
    decades, floor = _amplifier(dataset, p)
    if not decades:
        gain = dataset.number(f"{p}G") or 0
        return replace(field, gain=gain if 1e-30 < gain < 1e30 else 1.0)
    if field.is_float:
        return field
    if not top or decades > _MOST_DECADES or not 1e-30 < floor < 1e30:
        raise damaged(f"{p}E and {p}R do not describe a logarithmic amplifier")
    return replace(field, decades=decades, floor=floor)


def _byte_order(dataset: Dataset) -> str:
    order = [digit for digit in dataset.keywords.get("$BYTEORD", "") if digit in "123456789"]
    if not order:
        raise damaged("$BYTEORD does not give the byte order")
    if order == sorted(order):
        return "<"
    if order == sorted(order, reverse=True):
        return ">"
    raise FlowvizError(f"Its bytes are in a mixed order ($BYTEORD {','.join(order[:8])}). {_EXPORT_AGAIN}")


def _range(dataset: Dataset, p: str) -> float | None:
    top = dataset.number(f"{p}R")
    return top if top and 0 < top < 1e39 else None


def _amplifier(dataset: Dataset, p: str) -> tuple[float, float]:
    """$PnE: the decades of a logarithmic amplifier (0 for a linear one), and the value of a stored 0."""
    parts = dataset.keywords.get(f"{p}E", "").split(",")
    if len(parts) == 4:  # decimal commas
        parts = [".".join(parts[:2]), ".".join(parts[2:])]
    decades, floor = (max(number(part) or 0.0, 0.0) for part in [*parts, ""][:2])
    return decades, floor or 1.0


def _is_time(dataset: Dataset, p: str) -> bool:
    keywords = dataset.keywords
    return keywords.get(f"{p}TYPE", "").lower() == "time" or names_time(keywords.get(f"{p}N", ""))


def _channel(dataset: Dataset, position: int, field: Field) -> Channel:
    p = _prefix(dataset, position)
    keywords = dataset.keywords
    top = _range(dataset, p) if field.is_float else field.range
    if top is not None:
        top = field.floor * 10**field.decades if field.decades else top / field.gain
    hint = (keywords.get(f"{p}D") or keywords.get(f"{p[1:]}DISPLAY", "")).lower()
    scales: dict[str, Literal["linear", "log"]] = {"lin": "linear", "log": "log"}
    return Channel(
        index=position,
        name=keywords.get(f"{p}N") or keywords.get(f"{p}S") or f"P{position + 1}",
        label=keywords.get(f"{p}S", ""),
        top=top,
        log_floor=field.floor if field.decades else None,
        is_time=_is_time(dataset, p),
        preferred_scale=scales.get(hint[:3]),
    )


def _mark_logarithms(sample: Sample, dataset: Dataset, fields: list[Field]) -> Sample:
    """Floats with a $PnE are linear in some files and logarithms in others. Only the values tell."""
    channels = list(sample.channels)
    for channel, field in zip(sample.channels, fields, strict=True):
        decades, floor = _amplifier(dataset, _prefix(dataset, channel.index))
        if field.is_float and decades and not channel.is_time:
            top = decades + math.log10(floor)
            stored = stored_subsample(sample, [channel.index])
            if stored.size and stored.max() <= top + 1:
                channels[channel.index] = replace(channel, stored_as_log=True, top=top)
    return replace(sample, channels=tuple(channels))


def _spans(dataset: Dataset) -> list[tuple[int, int]]:
    """DATA's start and length by the HEADER, then by TEXT, leaving out a start that cannot be right."""
    pairs = [dataset.header_data, (dataset.count("$BEGINDATA") or 0, dataset.count("$ENDDATA") or 0)]
    text_first, text_last = dataset.text
    return [
        (first, last - first + 1)
        for first, last in pairs
        if first >= HEADER_BYTES and not text_first <= first < text_last
    ]


def _count_events(dataset: Dataset, event_bytes: int) -> int:
    n_events = dataset.count("$TOT")
    if n_events is None and not dataset.keywords.get("$TOT"):  # FCS 2.0 may leave it out
        lengths = [length for _, length in _spans(dataset) if length > 0 and length % event_bytes <= 1]
        n_events = lengths[0] // event_bytes if lengths else None
    if n_events is None:
        raise damaged("$TOT does not give the number of events")
    limits.check_shape(n_events, 0)
    return n_events


def _find_data(dataset: Dataset, needed: int) -> int:
    """Where the `needed` bytes of events start."""
    spans = _spans(dataset)
    if not spans:
        raise damaged("neither its header nor $BEGINDATA says where the events are")
    # Many writers put the end one byte late. Failing a fit, a start that nothing contradicts will do.
    starts = [start for start, length in spans if length - needed in (0, 1)]
    if not starts and len({start for start, _ in spans}) == 1:
        starts = [spans[0][0]]
    starts = starts or [start for start, length in spans if length > needed]
    if not starts:
        raise damaged(
            f"neither its header nor its keywords mark out the {needed:,} bytes that $TOT calls for"
        )
    for start in starts:
        if start + needed <= dataset.size:
            return start
    present = max(dataset.size - starts[0], 0)
    raise FlowvizError(
        f"It is truncated: {present:,} of its {needed:,} bytes of events are there. {COPY_AGAIN}"
    )
