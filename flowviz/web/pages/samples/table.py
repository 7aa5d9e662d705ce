"""The table of samples. sample-table.js fills the grid from this painter, and runs these actions."""

from contextlib import suppress
from enum import auto
from itertools import count, islice

from dash import html
from dash.development.base_component import Component
from dash_ag_grid import AgGrid

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, SampleEntry
from flowviz.experiment.edits import samples as edits
from flowviz.experiment.filling import as_conditions, pasted_block
from flowviz.experiment.flags import event_count, flags_of
from flowviz.experiment.names import ordered_values
from flowviz.experiment.roster import Roster
from flowviz.experiment.runs import check_runs
from flowviz.experiment.sheets import conditions_from_sheet
from flowviz.web.pages.samples import columns, fill
from flowviz.web.pages.samples.state import ON_SAMPLES, SHEET_ENDINGS, load_sheet
from flowviz.web.sections import DIALOG, EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, painted_box, region
from flowviz.web.wiring.actions import Action, Outcome, SmallFile
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes

RUNS_SLICE = 0.25  # seconds spent on the runs before the table is shown, or shown again
_HINT = (
    "Type in a cell, or paste a block from a spreadsheet. A value pasted on a ticked row goes to all ticked "
    "rows. A block with a header and the samples’ names can be pasted on the Sample column."
)
_OPTIONS = {
    "theme": {"function": "flowvizTheme(themeQuartz)"},
    "readOnlyEdit": True,  # the server makes each change
    "stopEditingWhenCellsLoseFocus": True,
    "enterNavigatesVerticallyAfterEdit": True,
    "suppressModelUpdateAfterUpdateTransaction": True,  # a row stays put while a sorted column is filled
    "suppressMovableColumns": True,
    "animateRows": False,
    "enableBrowserTooltips": True,
    "rowSelection": {"mode": "multiRow", "selectAll": "filtered"},
    "selectionColumnDef": {"pinned": "left", "width": 40},
    "localeText": {"noRowsToShow": "There are no samples yet. Drop FCS files anywhere on the page."},
}


class Id(Ids):
    SAMPLE_GRID = auto()
    SAMPLE_TABLE = auto()
    COLUMN_ADDER = auto()
    RUNS_WAITING = auto()


class Block(Settings):
    """Text that was typed or pasted, and the cells from there onwards, as the grid shows them."""

    text: str
    ids: tuple[str, ...]
    column: str | None  # None is the column of names
    fills: bool = False  # a single row goes to all of `ids`


def tools_layout() -> list[Component]:
    return [
        html.Div(id="sample-searcher"),  # the script puts the search box here
        html.Div(id=Id.COLUMN_ADDER),
        button("Columns…", id="show-columns", **DIALOG.set(name=columns.Id.CONDITION_COLUMNS).on_click()),
        button("Fill…", id="show-fill", **DIALOG.set(name=fill.Id.FILL_CONDITIONS).on_click()),
        button("Load sheet…", id=load_sample_sheet.name, **load_sample_sheet.on_file(SHEET_ENDINGS)),
        button("Remove ticked", id="remove-ticked"),
    ]


def layout() -> list[Component]:
    grid = AgGrid(
        id=Id.SAMPLE_GRID, getRowId="params.data.id", dashGridOptions=_OPTIONS, style={"height": "100%"}
    )
    return [
        region(Id.SAMPLE_TABLE, [grid]),
        html.P([_HINT, " ", html.B(id=Id.RUNS_WAITING)], className="note"),
        list_sample_rows.stores(),
    ]


@painter(EXPERIMENT, ON_SAMPLES, Id.SAMPLE_TABLE)
def list_sample_rows(tab: Tab) -> Painting:
    roster = tab.experiment.roster
    document = roster.document
    orders = [
        {
            "name": column,
            "order": ordered_values(each.conditions.get(column, "") for each in document.samples),
        }
        for column in document.condition_columns
    ]
    table = {"experiment": tab.focus.experiment, "revision": document.revision, "columns": orders}
    adder = painted_box(
        "new-column", "", "Add a column", placeholder="+ New column", **columns.add_condition.on_change()
    )
    unchecked = check_runs(roster, RUNS_SLICE)
    rows = [_row(roster, entry) for entry in document.samples]
    return Painting(
        data={"sampleTable": table | {"rows": rows}},
        html={Id.COLUMN_ADDER: [adder]},
        text={Id.RUNS_WAITING: f"Looking for clogs and bubbles: {unchecked:,} to go." if unchecked else ""},
        again_in=0.1 if unchecked else 0,
    )


def _row(roster: Roster, entry: SampleEntry) -> Json:
    events = None
    with suppress(FlowvizError):  # its notes say why
        events = roster.survey.about(entry, event_count)
    return {
        "id": entry.id,
        "name": entry.name,
        "events": events,
        "values": [entry.conditions.get(column, "") for column in roster.document.condition_columns],
        "notes": " ".join(flags_of(roster, entry)),
    }


@Action
def type_in_sample_table(tab: Tab, block: Block) -> None:
    _enter(tab, block, [[block.text.strip()]])


@Action
def paste_in_sample_table(tab: Tab, block: Block) -> Changes | None:
    rows = pasted_block(block.text)
    if block.column is None and len(rows[0]) > 1:
        return load_sheet(tab, conditions_from_sheet, block.text.encode(), "Paste a sample sheet")
    _enter(tab, block, rows * len(block.ids) if block.fills and len(rows) == 1 else rows)
    return None


def _enter(tab: Tab, block: Block, rows: list[list[str]]) -> None:
    if len(rows) > len(block.ids):
        raise FlowvizError(
            f"The block has {len(rows):,} rows, but only {len(block.ids):,} are left from that cell down. "
            "Copy it without its header, or paste it higher up."
        )
    cells = dict(zip(block.ids, rows, strict=False))
    whose = tab.document.sample(block.ids[0]).name if len(cells) == 1 else f"{len(cells)} samples"

    def rename(document: Document) -> Document:
        return edits.change_samples(
            document, cells, lambda entry: entry.but(name=edits.checked_name(cells[entry.id][0], "A sample"))
        )

    def annotate(document: Document) -> Document:
        names = _columns_from(document, str(block.column), len(rows[0]))
        return edits.set_conditions(document, as_conditions(cells, names))

    if block.column is None:
        tab.edit(rename, f"Rename {whose}")
    else:
        tab.edit(annotate, f"Set {block.column} of {whose}")


def _columns_from(document: Document, first: str, width: int) -> list[str]:
    """The columns that a block covers. Those past the last are new."""
    known = document.condition_columns
    if first not in known:
        raise FlowvizError(f"This experiment no longer has a column “{first}”.")
    taken, covered = {each.casefold() for each in known}, known[known.index(first) :][:width]
    fresh = (name for n in count(len(known) + 1) if (name := f"Condition {n}").casefold() not in taken)
    return [*covered, *islice(fresh, width - len(covered))]


@Action
def load_sample_sheet(tab: Tab, file: SmallFile) -> Changes:
    return load_sheet(tab, conditions_from_sheet, file.content, f"Load {file.name}")


@Action
def remove_ticked_samples(tab: Tab, ids: list[str]) -> Outcome:
    if not ids:
        raise FlowvizError("Tick the samples to remove.")
    named = tab.document.sample(ids[0]).name if len(ids) == 1 else f"{len(ids)} samples"
    tab.edit(lambda document: edits.remove_samples(document, ids), f"Remove {named}")
    return Outcome(notice=f"Removed {named} from this experiment. Undo takes that back.")
