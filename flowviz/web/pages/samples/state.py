"""What the Samples page remembers while it is open, and how it loads a sheet."""

from collections.abc import Callable, Iterable
from typing import Literal

from flowviz.analysis.settings import Settings
from flowviz.experiment import Tube
from flowviz.experiment.sheets import SheetEdit
from flowviz.web.tab import Tab
from flowviz.web.wiring.sections import Changes, Section

SHEET_ENDINGS = ".csv,.tsv,.txt,.xlsx,.xlsm"


class SamplesPage(Settings):
    shown: Literal["samples", "panel"] = "samples"
    report: str = ""  # what became of the last sheet
    reported_at: tuple[str, int] = ("", 0)  # the experiment and revision that it is true of


SAMPLES_PAGE = Section("samples-page", SamplesPage, stored=False)
ON_SAMPLES, ON_PANEL = (SAMPLES_PAGE["shown"].equals(name) for name in ("samples", "panel"))


def load_sheet(
    tab: Tab, read: Callable[[bytes, Iterable[Tube]], SheetEdit], content: bytes, label: str
) -> Changes:
    edit, report = read(content, tab.experiment.readable_tubes())
    revision = tab.edit(edit, label).revision
    return SAMPLES_PAGE.set(report=str(report), reported_at=(tab.focus.experiment, revision))


def last_report(tab: Tab) -> str:
    page = tab.read(SAMPLES_PAGE)
    return page.report if page.reported_at == (tab.focus.experiment, tab.document.revision) else ""
