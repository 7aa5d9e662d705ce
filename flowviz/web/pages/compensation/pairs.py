"""Each dye of a matrix against each other one, on the controls or on the open tube."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from flowviz.analysis import gating
from flowviz.cytometry.controls.checks import PairCheck, check_on_control, check_on_tube
from flowviz.cytometry.controls.events import Floats, evenly, thinned
from flowviz.cytometry.matrix_choice import NamedMatrix, compensate
from flowviz.errors import FlowvizError
from flowviz.figures.controls import Ruler, pair_map
from flowviz.figures.description import MapFigure
from flowviz.figures.screen.parts import Json, node
from flowviz.web.pages.compensation import parts
from flowviz.web.pages.compensation.editing import edit_matrix
from flowviz.web.tab import Tab

NOTABLE = 0.005  # of a dye's signal; a smaller lean is rarely seen on a plot
TUBE_EVENTS = 10_000


@dataclass(frozen=True, eq=False)
class Pairs:
    matrix: NamedMatrix
    titles: list[str]
    events: Mapping[int, tuple[Floats, Floats]]  # each row's dim and bright events, indexed [dye, event]
    checks: dict[tuple[int, int], PairCheck]
    on_controls: bool
    _rulers: dict[tuple[int, int], Ruler] = field(default_factory=dict)

    def figure(self, row: int, column: int, pixels: int = 160) -> MapFigure:
        dim, bright = self.events[row]
        rulers = self._ruler(row, row), self._ruler(row, column)
        return pair_map(*rulers, dim[[row, column]], bright[[row, column]], pixels)

    def _ruler(self, row: int, dye: int) -> Ruler:
        key = row if self.on_controls else -1, dye  # one tube's events are the same in every row
        if key not in self._rulers:
            dim, bright = self.events[row]
            self._rulers[key] = Ruler.over(self.titles[dye], np.concatenate([dim[dye], bright[dye]]))
        return self._rulers[key]

    def plot(self, row: int, column: int, title: str, place: str, *below: Json) -> Json:
        """With its verdict, and a button for the coefficient that the control gives."""
        check = self.checks[row, column]
        look = "hint" if check.severity >= NOTABLE else "note"
        notes = [node("p", self.verdict(check), className=look)]
        if check.suggested is not None and abs(check.suggested - self.matrix.rows[row][column]) >= 5e-5:
            change = f"{parts.percent(self.matrix.rows[row][column])} to {parts.percent(check.suggested)}"
            sends = edit_matrix.on_click({"about": (row, column), "value": round(100 * check.suggested, 4)})
            notes.append(
                node(
                    "button", f"Change {change}", type="button", id=f"suggest-{place}-{row}-{column}", **sends
                )
            )
        return parts.small_plot(title, self.figure(row, column), *notes, *below)

    def verdict(self, check: PairCheck) -> str:
        if check.severity < NOTABLE / 5:
            return "They line up." if self.on_controls else "No sign of an error."
        words = f"{'under' if check.lean > 0 else 'over'}compensated by {parts.percent(abs(check.lean))}"
        return f"{words.capitalize()}." if self.on_controls else f"May be {words}."


def pairs_on_controls(tab: Tab, matrix: NamedMatrix) -> Pairs | None:
    if (under := parts.controls_for(tab, matrix)) is None:
        return None
    events, checks = {}, []
    for row, stain in under.stains.items():
        events[row] = (
            under.unmixing @ thinned(stain.negatives, 2000),
            under.unmixing @ thinned(stain.positives, 2000),
        )
        checks += check_on_control(stain, row, matrix, under.unmixing, under.detectors)
    return Pairs(matrix, parts.row_titles(tab, matrix), events, _by_place(checks), on_controls=True)


def pairs_on_tube(tab: Tab, matrix: NamedMatrix) -> Pairs:
    """On the population that the maps show."""
    sample = compensate(tab.sample, matrix)
    inside = gating.selected(tab.sample, tab.plane.selection)
    rows = evenly(np.arange(sample.n_events) if inside is None else np.flatnonzero(inside), TUBE_EVENTS)
    channels = sample.channels[-len(matrix.dyes) :] if matrix.dyes else matrix.detectors
    values = sample.quick_columns(channels, rows).T.astype(np.float64)
    values = values[:, np.isfinite(values).all(axis=0)]
    if values.shape[1] < 100:
        raise FlowvizError("There are too few events here to judge a matrix by.")
    events = {}
    for row, order in enumerate(np.argsort(values)):
        dim, bright = np.split(order, [len(order) * 24 // 25])
        events[row] = values[:, evenly(dim, 4000)], values[:, bright]
    return Pairs(matrix, parts.row_titles(tab, matrix), events, _by_place(check_on_tube(values)), False)


def _by_place(checks: list[PairCheck]) -> dict[tuple[int, int], PairCheck]:
    return {(each.row, each.column): each for each in checks}
