"""The pages, by the name in their URL, and the dialogs, by their id. The first page is the front page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dash import html
from dash.development.base_component import Component

from flowviz.web.pages import compare, compensation, estimators, learn, maps, modes, results, review, samples
from flowviz.web.pages.modes import naming as mode_naming
from flowviz.web.pages.modes import options as mode_options
from flowviz.web.pages.samples import columns, fill
from flowviz.web.panels import (
    backgating,
    details,
    experiments,
    export,
    gate_building,
    gate_numbers,
    import_report,
    statistics,
    workspace,
)


@dataclass(frozen=True)
class Page:
    title: str
    layout: Callable[[], list[Component]]
    sidebar: bool = True
    mounts_later: Sequence[Callable[[], Component]] = ()  # the parts that its own callbacks mount


PAGES = {
    "maps": Page("Maps", maps.layout),
    "samples": Page("Samples", samples.layout, sidebar=False),
    "compensation": Page("Compensation", compensation.layout, sidebar=False),
    "review": Page("Review", review.layout, sidebar=False),
    "compare": Page("Compare", compare.layout),
    "modes": Page("Modes", modes.layout),
    "results": Page("Results", results.layout, sidebar=False),
    "estimators": Page("Estimators", estimators.layout),
    "learn": Page("Learn", learn.layout, sidebar=False, mounts_later=list(learn.SLIDES.values())),
}

DIALOGS: dict[str, Callable[[], html.Dialog]] = {
    backgating.Id.BACKGATING: backgating.dialog_layout,
    columns.Id.CONDITION_COLUMNS: columns.dialog_layout,
    fill.Id.FILL_CONDITIONS: fill.dialog_layout,
    details.Id.DETAILS: details.dialog_layout,
    experiments.Id.OPEN: experiments.dialog_layout,
    export.Id.EXPORT: export.dialog_layout,
    gate_building.Id.COMBINING: gate_building.combining_layout,
    gate_building.Id.COPYING: gate_building.copying_layout,
    gate_numbers.Id.GATE_NUMBERS: gate_numbers.dialog_layout,
    import_report.Id.IMPORT_REPORT: import_report.dialog_layout,
    mode_naming.Id.MODE_NAMING: mode_naming.dialog_layout,
    mode_options.Id.MODE_OPTIONS: mode_options.dialog_layout,
    statistics.Id.STATISTICS: statistics.dialog_layout,
    workspace.Id.WORKSPACE: workspace.dialog_layout,
}
