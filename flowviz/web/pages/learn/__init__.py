"""The Learn page: seven steps on what smoothing and contouring choices do, each at its own URL."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.settings import Smoothing
from flowviz.cytometry.simulated import simulated_sample
from flowviz.errors import FlowvizError
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.pages.learn import hidden, monument, slices, smoothing, spleen, valley, vanishing
from flowviz.web.pages.learn.step import Controls, Step
from flowviz.web.panels.samples import open_sample
from flowviz.web.widgets import button, region
from flowviz.web.workspace import SIMULATED

_IN_ORDER = (smoothing, monument, slices, spleen, vanishing, valley, hidden)
STEPS: dict[int, Step] = {number: module.STEP for number, module in enumerate(_IN_ORDER, 1)}

live.section("learn", Controls())


def _showing(number: int) -> str:
    """The first step also stands in for a URL that names no step."""
    return f"step={number}" if number > 1 else f"step!={'|'.join(map(str, list(STEPS)[1:]))}"


def layout() -> list[Component]:
    return [html.Div([_links(), *(_slide(number, step) for number, step in STEPS.items())], id="learn")]


def _links() -> html.Div:
    def link(number: int) -> html.A:
        named: dict[str, Any] = {
            "data-mark": _showing(number),
            "aria-label": f"Step {number}: {STEPS[number].title}",
        }
        return html.A(str(number), href=f"#learn/{number}", title=STEPS[number].title, **named)

    hint = html.Span("← → keys")
    return html.Div([hint, *map(link, STEPS)], id="learn-steps", role="navigation")


def _slide(number: int, step: Step) -> html.Article:
    name = f"learn-{number}"
    words = [html.P(id=f"{name}-lesson"), html.P(id=f"{name}-finding", className="finding", role="status")]
    try_it = button("Try it on my data", look="primary", id=f"{name}-try", **live.runs("learn-try", number))
    return html.Article(
        [
            html.Header([html.H2(step.title), html.P(id=f"{name}-source")]),
            html.Div(words, className="words"),
            region(name, step.panels()),
            html.Footer([*step.controls(), try_it]),
        ],
        **live.shown_when(_showing(number)),
    )


def _draw(number: int, request: Request) -> Update:
    step = STEPS[number]
    scene = step.draw(simulated_sample(step.sample), request.section("learn", Controls))
    words = {"lesson": scene.lesson, "finding": scene.finding, "source": scene.source}
    # A number stays on the same line as its sign.
    scene.update.text |= {
        f"learn-{number}-{part}": text.replace(" %", "\u00a0%") for part, text in words.items()
    }
    return scene.update


for _number, _step in STEPS.items():
    _name, _watches = f"learn-{_number}", [f"learn.{control}" for control in _step.watches]
    live.frame(_name, _watches, f"page=learn & {_showing(_number)}", _name)(partial(_draw, _number))


@live.action("learn-try")
def try_it(request: Request) -> Update:
    """Opens a step's view on the upload on show, or else the newest one, or else the step's own sample."""
    if request.argument not in list(STEPS):
        raise FlowvizError(f"There is no step {request.argument!r}. Choose from 1 to {len(STEPS)}.")
    step = STEPS[request.argument]
    uploads = [entry.id for entry in request.workspace.entries() if not entry.simulated]
    state: live.Json = {}
    if request.choice.id not in uploads:
        chosen = uploads[-1] if uploads else SIMULATED + step.sample
        state = cast(Update, open_sample(replace(request, argument=chosen))).state
    if not uploads:
        opening = default_plane(simulated_sample(step.sample))
        state["view.plane"] = opening.but(selection=state["view.plane"].selection.but(population=None))
    plain = {
        "view.smoothing": Smoothing(),
        "view.rule": "probability",
        "view.parameters": {},
        "maps.enlarged": False,
    }
    state |= plain | step.in_dashboard(request.section("learn", Controls))
    return Update(state=state, data={"learn-leave": step.page})
