"""Statistics, contour coordinates and gated events, as rows for a spreadsheet."""

from collections.abc import Iterator, Sequence
from io import StringIO

import numpy as np

from flowviz.analysis.cache import cached
from flowviz.analysis.gating import selected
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
from flowviz.io.spreadsheet import csv_bytes

CELLS_AT_ONCE = 1 << 17


def statistics(sample: Sample, plane: Plane) -> tuple[Statistics, dict[str, str]]:
    """The table for the populations that this sample has the channels for, and why it lacks the others."""
    return _statistics(sample, plane.selection.gates, plane.compensation)


@cached
def _statistics(
    sample: Sample, gates: GateSet, compensation: Compensation
) -> tuple[Statistics, dict[str, str]]:
    masks, refusals = {}, {}
    for population in gates.populations:
        try:
            if (mask := selected(sample, Selection(gates=gates, population=population.id))) is not None:
                masks[population.id] = mask
        except FlowvizError as refusal:
            refusals[population.id] = str(refusal)
    for key in refusals:
        gates = gates.remove(key) if key in gates else gates
    recorded = sample.recorded_channels
    channels = [channel for channel in recorded if kind_of(sample, channel).kind.is_measurement]
    channels += compensate(sample, compensation).channels[len(recorded) :]  # unmixed dyes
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
    """The events on show, in pieces, as scale values under the plane's compensation."""
    mask, source = events_on_show(sample, plane), compensate(sample, plane.compensation)
    step = max(CELLS_AT_ONCE // len(source.channels), 1)

    def pieces() -> Iterator[bytes]:
        yield csv_bytes([map(title_of, source.channels)])
        for start in range(0, sample.n_events, step):
            rows = slice(start, start + step)
            values, text = source.columns(source.channels, rows=rows), StringIO()
            np.savetxt(text, values if mask is None else values[mask[rows]], "%.10g", ",", "\r\n")
            yield text.getvalue().replace("nan", "").encode()

    return pieces()  # a refusal comes now, not in the middle of a download
