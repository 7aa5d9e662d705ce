"""The report on a FlowJo workspace: its saved counts beside ours, sample by sample."""

import threading
import time
from collections import Counter
from enum import auto
from typing import Any

import cachetools
from dash import html

from flowviz.analysis.settings import Settings
from flowviz.experiment.flowjo import report
from flowviz.experiment.flowjo.report import ReportRow, Status
from flowviz.io.zip_writing import safe_name
from flowviz.web.downloads import Download
from flowviz.web.sections import DIALOG, EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, dialog, region
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Section

COUNTING_SECONDS = 0.7  # before it paints what it has, and goes on
KEPT_ROWS = 500_000


class ReportShown(Settings):
    sample: str = ""


SHOWN = Section("import-report", ReportShown, stored=False)


class Id(Ids):
    IMPORT_REPORT = auto()
    IMPORT_REGION = auto()
    IMPORT_SUMMARY = auto()
    IMPORT_SAMPLES = auto()
    IMPORT_POPULATIONS = auto()
    IMPORT_FOOTER = auto()


SHOW_REPORT = DIALOG.set(name=Id.IMPORT_REPORT)

# A large experiment's counts do not all fit in the cache of results.
_rows: cachetools.LRUCache[object, list[ReportRow]] = cachetools.LRUCache(KEPT_ROWS, getsizeof=len)


@cachetools.cached(
    _rows,
    key=lambda tab, key: (tab.workspace.folder, tab.focus.experiment, tab.document.revision, key),
    lock=threading.Lock(),
)
def _sample_rows(tab: Tab, key: str) -> list[ReportRow]:
    return list(report.sample_rows(tab.document, key, tab.experiment.tube))


def dialog_layout() -> html.Dialog:
    panes = [html.Div(id=each, className="scrolls") for each in (Id.IMPORT_SAMPLES, Id.IMPORT_POPULATIONS)]
    return dialog(
        Id.IMPORT_REPORT,
        "FlowJo import report",
        html.Div(id=Id.IMPORT_SUMMARY),
        region(Id.IMPORT_REGION, panes),
        html.Div(id=Id.IMPORT_FOOTER, className="row"),
        show_import_report.stores(),
    )


@painter([*EXPERIMENT, SHOWN], region=Id.IMPORT_REGION)
def show_import_report(tab: Tab) -> Painting:
    record, keys = report.record_of(tab.document), report.report_samples(tab.document)
    until, counted = time.monotonic() + COUNTING_SECONDS, {}
    for key in keys:
        counted[key] = _sample_rows(tab, key)
        if time.monotonic() > until:
            break
    is_whole, chosen = len(counted) == len(keys), tab.read(SHOWN).sample
    chosen = chosen if chosen in keys else next(iter(keys), "")
    rows = [row for own in counted.values() for row in own]
    headline = report.summary(rows) if is_whole else f"Counted {len(counted):,} of {len(keys):,} samples…"
    source = f"From {record.file_name}" + f", saved by FlowJo {record.version}" * bool(record.version)
    notes = [f"{source}.", *record.notes]
    if missing := sum(each.entry.id in record.samples for each in tab.document.awaited):
        notes.append(f"Files missing: {missing:,}. Drop them on the page, under any name, to link them.")
    footer: list[Any] = [
        html.P("To see this report again, choose Open… above the samples.", className="note")
    ]
    if is_whole:
        footer.insert(0, button("Download CSV", id=save_import_report.name, **save_import_report.on_click()))
    painted: dict[str, Any] = {
        Id.IMPORT_SUMMARY: [html.H3(headline), html.P(" ".join(notes))],
        Id.IMPORT_SAMPLES: [_sample(key, own, key == chosen) for key, own in counted.items()],
        Id.IMPORT_POPULATIONS: [_table(_sample_rows(tab, chosen))] if chosen else [],
        Id.IMPORT_FOOTER: footer,
    }
    return Painting(html=painted, again_in=0 if is_whole else 0.05)


def _sample(key: str, rows: list[ReportRow], is_chosen: bool) -> html.Button:
    first, *populations = rows
    tally = Counter(row.status for row in populations)
    parts = [
        html.Span(f"{tally[each]:,} {each}", className=each.name.lower()) for each in Status if tally[each]
    ]
    if first.status is Status.MISSING or not populations:
        parts = [html.Span("no gates" if first.count is not None else first.status, className="missing")]
    state: dict[str, Any] = {"aria-current": str(is_chosen).lower(), **SHOWN.set(sample=key).on_click()}
    return html.Button([html.Span(first.sample, className="name"), html.Span(parts)], **state)


def _table(rows: list[ReportRow]) -> html.Table:
    lines = []
    for row in rows:
        indent = {"paddingLeft": f"{10 + 12 * row.depth}px"}
        numbers = ["" if each is None else f"{each:,}" for each in (row.flowjo_count, row.count)]
        difference = f"{row.difference:+,}".replace("-", "−") if row.difference else ""
        cells = [
            html.Td(row.name or row.population, style=indent, title=row.population),
            *(html.Td(text, className="figure") for text in (*numbers, difference)),
            html.Td([html.Span(row.status.capitalize(), className=row.status.name.lower()), row.explanation]),
        ]
        lines.append(html.Tr(cells))
    headings = [
        html.Th(text, scope="col") for text in ("Population", "FlowJo", "flowviz", "Difference", "Result")
    ]
    return html.Table([html.Thead(html.Tr(headings)), html.Tbody(lines)], className="table")


@Action
def save_import_report(tab: Tab) -> Download:
    rows = [row for key in report.report_samples(tab.document) for row in _sample_rows(tab, key)]
    return Download(f"{safe_name(tab.document.name)}-import-report.csv", [report.report_csv(rows)])
