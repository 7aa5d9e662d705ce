"""The Run tab: the flow rate and the signals over time, and the gate that holds the steady stretches."""

from contextlib import suppress
from enum import auto

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.run_traces import run_traces
from flowviz.errors import FlowvizError
from flowviz.experiment import SampleEntry, runs
from flowviz.experiment.roster import Roster
from flowviz.figures.gates import gate_percent
from flowviz.figures.screen.parts import Json, node
from flowviz.figures.screen.run import channel_strips, rate_strip
from flowviz.web.pages.compensation.state import on_tab
from flowviz.web.panels.samples import open_sample
from flowviz.web.sections import TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, group, region
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids

SLICE = 0.3  # seconds of checking tubes, after which the page gets an answer
_LEGEND = (
    "Shaded stretches are flagged. Each channel’s line is its median before compensation, and the band "
    "holds the middle half of its events."
)


class Id(Ids):
    RUN_GATE = auto()
    RUN_TUBES = auto()
    RUN_TITLE = auto()
    RUN_VERDICT = auto()
    RUN_REGION = auto()
    RUN_RATE = auto()
    RUN_CHANNELS = auto()


def layout() -> list[Component]:
    side = [group("Steady flow", [], html.Div(id=Id.RUN_GATE)), group("Tubes", [], html.Div(id=Id.RUN_TUBES))]
    strips = html.Div([html.Div(id=Id.RUN_RATE), html.Div(id=Id.RUN_CHANNELS)], className="run-strips")
    card = [
        html.Header(html.H3(id=Id.RUN_TITLE)),
        html.Div(id=Id.RUN_VERDICT),
        region(Id.RUN_REGION, [strips]),
        html.Footer(_LEGEND, className="note"),
    ]
    return [
        html.Aside(side, className="results-settings run-side"),
        html.Section(card, className="card results-card"),
        draw_run.stores(),
        list_runs.stores(),
    ]


@painter(TUBE, on_tab("run"), Id.RUN_REGION)
def draw_run(tab: Tab) -> Painting:
    tube, roster = tab.tube, tab.experiment.roster
    entry = roster.document.sample(tube.id)
    run, traces = runs.run_of(roster, entry), run_traces(tube.sample)
    words = run.not_judged or run.note or "The flow was steady: nothing is flagged."
    verdict = html.P(f"{words} {runs.why_not_gated(roster, entry)}", className="flagged" * bool(run.note))
    details = [
        node("li", f"{run.span(each)}: {each.evidence} ({each.events:,} events)") for each in run.stretches
    ]
    listed = node("details", node("summary", "All stretches"), node("ul", *details))
    return Painting(
        text={Id.RUN_TITLE: tube.name},
        html={
            Id.RUN_VERDICT: [verdict, listed] if len(details) > 1 else [verdict],
            Id.RUN_RATE: rate_strip(traces, run),
            Id.RUN_CHANNELS: channel_strips(traces, run),
        },
    )


@painter(TUBE, on_tab("run"))
def list_runs(tab: Tab) -> Painting:
    roster = tab.experiment.roster
    entries, left = roster.document.samples, runs.check_runs(roster, SLICE)
    checked = {entry.id: runs.run_of(roster, entry) for entry in entries if runs.is_checked(roster, entry)}
    flagged = [entry for entry in entries if entry.id in checked and checked[entry.id].stretches]

    def line(entry: SampleEntry) -> Json:
        if (run := checked.get(entry.id)) is None:
            state = "…" if left else "unreadable"
        elif run.stretches:
            state = f"{gate_percent(run.flagged_events / run.n_events)} flagged"
        else:
            state = "not judged" if run.not_judged else "steady"
        return node(
            "button",
            node("span", roster.short_names[entry.id]),
            node("b" if run and run.stretches else "small", state),
            type="button",
            title=entry.name,
            aria_current=str(entry.id == tab.focus.sample).lower(),
            **open_sample.on_click(entry.id),
        )

    first = {entry.id for entry in flagged}
    lines = [line(entry) for entry in sorted(entries, key=lambda entry: entry.id not in first)]
    progress = html.P(
        f"Checking the runs: {len(entries) - left:,} of {len(entries):,} tubes…", className="note"
    )
    return Painting(
        html={Id.RUN_TUBES: lines, Id.RUN_GATE: [progress] if left else _offer(roster, flagged)},
        again_in=0.05 if left else 0,
    )


def _offer(roster: Roster, flagged: list[SampleEntry]) -> list[Markup]:
    document, total = roster.document, len(roster.document.samples)
    words = f"{len(flagged) or 'None'} of {total:,} tube{'s' * (total != 1)} flagged."
    if stuck := [roster.short_names[entry.id] for entry in flagged if runs.why_not_gated(roster, entry)]:
        words += f" A gate cannot leave out the flagged events of {', '.join(stuck)}."
    parts: list[Markup] = [html.P(words)]
    make = {"id": gate_steady_stretches.name, **gate_steady_stretches.on_click()}
    if runs.STEADY not in document.gates:
        note = "This adds one gate, with its own shape for each flagged tube. No count of yours changes."
        offered = [button("Gate the steady stretches", **make), html.P(note, className="note")]
        return [*parts, *offered] if flagged else parts
    name = document.gates.gate(runs.STEADY).name
    with suppress(FlowvizError):  # no tube with a clock is left
        if set(runs.gate_steady_flow(document, roster).overrides) != set(document.overrides):
            note = f"“{name}” differs from the flags, since tubes were added or it was moved."
            parts += [html.P(note, className="note"), button("Make it match the flags", **make)]
    if runs.gates_beside_steady_flow(document):
        note = f"Gates that are not under “{name}” still count the flagged events."
        move = button("Put my gates under it", id=gate_under_steady.name, **gate_under_steady.on_click())
        return [*parts, html.P(note, className="note"), move]
    return [*parts, html.P(f"“{name}” is at the top of the gate tree.", className="note")]


@Action
def gate_steady_stretches(tab: Tab) -> Outcome:
    if left := runs.check_runs(tab.experiment.roster, SLICE):
        raise FlowvizError(f"{left:,} tubes have not been checked yet. Try again in a moment.")
    tab.experiment.gate_steady_flow()
    name = tab.document.gates.gate(runs.STEADY).name
    return Outcome(notice=f"The gate “{name}” holds each tube’s steady stretches.")


@Action
def gate_under_steady(tab: Tab) -> Outcome:
    tab.edit(runs.move_under_steady_flow, "Put the gates under the steady flow")
    return Outcome(notice="Your gates now count only the steady stretches. Undo takes that back.")
