"""Statistics, contour coordinates and gated events, as rows for a spreadsheet."""

from collections.abc import Iterator, Sequence

from flowviz.analysis.cache import cached
from flowviz.analysis.gating import Mask, count, gate_together
from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.populations import events_on_show
from flowviz.analysis.settings import Plane, Selection, View
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.statistics import Statistics, population_statistics
from flowviz.density.contours.rules import RULES
from flowviz.errors import FlowvizError
from flowviz.io.spreadsheet import csv_bytes, csv_numbers
from flowviz.progress import stage, tracked

CELLS_AT_ONCE = 1 << 19


def statistics(sample: Sample, plane: Plane) -> tuple[Statistics, dict[str, str]]:
    """The table for the populations that this sample has the channels for, and why it lacks the others."""
    return _statistics(sample, plane.selection.gates, plane.compensation)


@cached
def _statistics(
    sample: Sample, gates: GateSet, compensation: Compensation
) -> tuple[Statistics, dict[str, str]]:
    keys, refusals = [population.id for population in gates.populations], {}
    with stage(0, 0.2):
        masks = gate_together(sample, gates, keys)
    for key in (key for key in keys if key not in masks.bits):
        try:
            count(sample, Selection(gates=gates, population=key))
        except FlowvizError as refusal:
            refusals[key] = str(refusal)
    for key in refusals:
        gates = gates.remove(key) if key in gates else gates
    recorded = sample.recorded_channels
    channels = [channel for channel in recorded if kind_of(sample, channel).kind.is_measurement]
    channels += compensate(sample, compensation).channels[len(recorded) :]  # unmixed dyes
    with stage(0.2, 1):
        return population_statistics(sample, gates, channels, compensation, masks), refusals


def contours_csv(sample: Sample, view: View) -> bytes:
    """Every vertex of all four maps, in the channels' original units."""
    smoothed = smooth(sample, view.plane, view.smoothing)
    x, y = smoothed.projection.axes
    rows: list[Sequence[object]] = [
        ["Rule", "Contour", "% of cells inside", "Ring", x.title, y.title, "% of cells inside this ring"]
    ]
    for rule in RULES:
        drawn = map_under(rule, smoothed.density, view)
        for number, contour in enumerate(drawn.contours, start=1):
            for ring, (line, own) in enumerate(zip(contour.lines, contour.line_shares, strict=True), start=1):
                points = zip(
                    x.scale.inverse(line[:, 0]).tolist(), y.scale.inverse(line[:, 1]).tolist(), strict=True
                )
                rows += [
                    (drawn.title, number, round(100 * contour.share, 3), ring, *point, round(100 * own, 3))
                    for point in points
                ]
    return csv_bytes(rows)


def events_csv(sample: Sample, plane: Plane) -> Iterator[bytes]:
    """The events on show, under the plane's compensation. A refusal comes now, and not in mid-download."""
    return csv_chunks(compensate(sample, plane.compensation), events_on_show(sample, plane))


def csv_chunks(sample: Sample, mask: Mask | None) -> Iterator[bytes]:
    """The scale values of the events in `mask` (None for all), a few megabytes at a time."""
    yield csv_bytes([map(title_of, sample.channels)])
    step = max(CELLS_AT_ONCE // len(sample.channels), 1)
    for start in tracked(range(0, sample.n_events, step)):
        block = slice(start, start + step)
        rows = block if mask is None else start + mask[block].nonzero()[0]
        yield csv_numbers(sample.columns(sample.channels, rows=rows))
