"""What was found in all tubes together: the modes, their markers, and their shares by tube or condition."""

from collections.abc import Sequence
from enum import auto
from statistics import median

from dash import html

from flowviz.analysis.populations import population_name
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.experiment.document import Document
from flowviz.experiment.edits.modes import named_modes
from flowviz.experiment.names import natural_order
from flowviz.experiment.pooling import BACKGROUND, SharedModes, mean_shares
from flowviz.experiment.suggestions import design
from flowviz.figures import modes as described
from flowviz.figures.screen.heat_map import heat_map_figure
from flowviz.figures.screen.parts import Json, node
from flowviz.io.spreadsheet import csv_bytes
from flowviz.web.downloads import Download
from flowviz.web.pages.modes.rows import MOST_LISTED, badge, phenotype_cell, size_cells
from flowviz.web.pages.modes.state import FOUND_TOGETHER, POOLING, SEARCH, SEARCHING, pooled_search
from flowviz.web.tab import Tab
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids

FEWEST_TO_SHOW = 10  # events of a mode, for a tube to count as holding it
MOST_COLUMNS = 40
_TUBES = f"How many of the tubes hold at least {FEWEST_TO_SHOW} of its events"


class Id(Ids):
    POOLED_TABLE = auto()
    POOLED_HEAT_MAP = auto()
    POOLED_SHARES = auto()
    POOLED_SHARES_BY = auto()


@painter([*SEARCH, SEARCHING["found"]], FOUND_TOGETHER)
def list_pooled_modes(tab: Tab) -> Painting:
    if (found := pooled_search(tab).found) is None:
        return Painting()
    summary, names = found.summary, tab.document.mode_names.get(found.summary.digest, {})
    headings = [html.Th(each, scope="col") for each in ("Mode", "Phenotype", "Events", "Share")]
    rows = []
    for index, mode in enumerate(summary.modes[:MOST_LISTED]):
        tubes = sum(counts[index] >= FEWEST_TO_SHOW for counts in found.counts.values())
        words = phenotype_cell(summary, index, names.get(index + 1, ""))
        rows.append(html.Tr([html.Td(badge(index)), words, *size_cells(mode.count, summary), html.Td(tubes)]))
    rest = [html.Td(), html.Td(described.background_text(summary)), *size_cells(summary.background, summary)]
    head = html.Thead(html.Tr([*headings, html.Th("Tubes", scope="col", title=_TUBES)]))
    table = html.Table([head, html.Tbody(rows), html.Tfoot(html.Tr([*rest, html.Td()]))], className="table")
    heat_map = heat_map_figure(described.describe_heat_map(summary))
    return Painting(html={Id.POOLED_TABLE: [table]}, plots={Id.POOLED_HEAT_MAP: heat_map})


@painter([*SEARCH, SEARCHING["found"], POOLING["by"]], FOUND_TOGETHER)
def list_pooled_shares(tab: Tab) -> Painting:
    if (found := pooled_search(tab).found) is None:
        return Painting()
    document, groups = tab.document, _groups(tab.document, found)[:MOST_COLUMNS]
    by = tuple(column for column in tab.read(POOLING).by if column in document.condition_columns)
    shares = found.shares([modes for _, modes in groups])
    rows: list[tuple[list[str], Sequence[float]]]
    if by:
        means = sorted(mean_shares(document, shares, by).items(), key=lambda row: [*map(_in_order, row[0])])
        headings = [*by, "Tubes"]
        rows = [([*(each or "–" for each in values), str(tubes)], mean) for values, (tubes, mean) in means]
    else:
        short = tab.experiment.roster.short_names
        headings = ["Tube", "Events"]
        rows = [([short[key], f"{sum(each):,}"], shares.get(key, ())) for key, each in found.counts.items()]
    notes = ["Each figure is the mean of its tubes’ percentages."] * bool(by)
    notes += [f"These are the first {MOST_COLUMNS}. The CSV has all."] * (len(groups) == MOST_COLUMNS)
    notes += [f"{document.sample(key).name} is left out. {why}" for key, why in found.left_out.items()]
    content: list[Markup] = [
        _shaded(headings, groups, rows),
        *(html.P(note, className="note") for note in notes),
    ]
    return Painting(html={Id.POOLED_SHARES: content, Id.POOLED_SHARES_BY: _choices(document, by)})


def _in_order(value: str) -> tuple[object, ...]:
    """Doses by size, then words, then the tubes that have no value."""
    try:
        return 0, float(value)
    except ValueError:
        return 1 if value else 2, natural_order(value)


def _groups(document: Document, found: SharedModes) -> list[tuple[str, list[int]]]:
    """Each name with the positions of its modes, and each unnamed mode alone."""
    groups = [(name, [n - 1 for n in each]) for name, each in named_modes(document, found.summary).items()]
    named = {mode for _, modes in groups for mode in modes}
    groups += [("", [mode]) for mode in range(len(found.summary.modes)) if mode not in named]
    return sorted(groups, key=lambda group: (not group[0], group[1]))


def _choices(document: Document, by: tuple[str, ...]) -> list[Markup]:
    """A condition's button adds it to the grouping, or takes it out."""
    first = [column for column in reversed(design(document)) if column]
    options: list[tuple[str, tuple[str, ...], bool]] = [("Tube", (), not by)]
    for column in dict.fromkeys([*first, *document.condition_columns]):
        toggled = tuple(each for each in by if each != column) if column in by else (*by, column)
        options.append((column, toggled, column in by))
    return [
        node("button", title, type="button", aria_pressed=str(on).lower(), **POOLING.set(by=to).on_click())
        for title, to, on in options
    ]


def _shaded(
    headings: Sequence[str],
    groups: Sequence[tuple[str, list[int]]],
    rows: Sequence[tuple[list[str], Sequence[float]]],
) -> Json:
    """Each column is shaded on its own scale, which one odd tube cannot stretch far."""
    columns = zip(*(shares for _, shares in rows if shares), strict=True)
    largest = [min(max(each), max(2 * median(each), max(each) / 4)) or 1 for each in columns]
    head = [node("th", each, scope="col", className="label") for each in headings]
    head += [
        node("th", node("div", name), *(badge(n).to_plotly_json() for n in modes), scope="col")
        for name, modes in groups
    ]
    body = []
    for labels, shares in rows:
        cells = [node("td", each, className="label") for each in labels]
        for share, most in zip(shares, largest, strict=False):
            text = "<0.01" if 0 < share < 0.005 else f"{share:.{0 if not share else 2 if share < 1 else 1}f}"
            cells.append(node("td", text, className=f"shade-{min(round(5 * share / most), 5)}"))
        body.append(node("tr", *cells))
    return node("table", node("thead", node("tr", *head)), node("tbody", *body), className="table")


def pooled_spreadsheet(tab: Tab, found: SharedModes) -> Download:
    """A row for each mode of each tube."""
    document, summary = tab.document, found.summary
    names, columns = document.mode_names.get(summary.digest, {}), document.condition_columns
    population = population_name(tab.search.plane) or ALL_EVENTS
    modes: list[tuple[object, ...]] = [
        (n + 1, names.get(n + 1, ""), summary.phenotype(n)) for n in range(len(summary.modes))
    ]
    rows: list[list[object]] = [
        ["Sample", "Population", "Mode", "Name", "Phenotype", "Events", "Share (%)", *columns]
    ]
    for entry in (entry for entry in document.samples if entry.id in found.counts):
        counts, conditions = found.counts[entry.id], [*map(entry.conditions.get, columns)]
        for mode, count in zip([*modes, (BACKGROUND, "", "")], counts, strict=True):
            share = round(100 * count / sum(counts), 4) if any(counts) else None
            rows.append([entry.name, population, *mode, count, share, *conditions])
    return Download(f"{document.name} modes.csv", [csv_bytes(rows)])
