"""The Learn page: steps on what smoothing and contouring choices do, each at its own URL."""

from enum import auto
from functools import cache, partial
from typing import Any

from dash import Output, html
from dash.development.base_component import Component

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.settings import Smoothing
from flowviz.cytometry.simulated import simulated_sample
from flowviz.errors import FlowvizError
from flowviz.web.pages.learn import (
    bumps,
    different,
    hidden,
    monument,
    slices,
    smoothing,
    spleen,
    valley,
    vanishing,
)
from flowviz.web.pages.learn.step import LEARN, Controls, Step
from flowviz.web.sections import CONTOURS, DISPLAY, FOCUS, PLACE, SMOOTHING
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, region
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json, callback
from flowviz.web.wiring.sections import Changes
from flowviz.web.workspace import SIMULATED

_IN_ORDER = (smoothing, monument, slices, spleen, vanishing, valley, hidden, bumps, different)
STEPS: dict[int, Step] = {number: module.STEP for number, module in enumerate(_IN_ORDER, 1)}


class Id(Ids):
    LEARN_SLIDE = auto()
    LEARN_RESET = auto()


def layout() -> list[Component]:
    afresh = LEARN.replace(Controls()).on_click()
    reset = html.A("Reset all steps", id=Id.LEARN_RESET, href="#learn/1", **afresh)
    return [html.Div([_links(), html.Div(id=Id.LEARN_SLIDE), reset], id="learn")]


def _links() -> html.Div:
    def link(number: int) -> html.A:
        # The first step also stands in for a URL that names no step.
        step, later = PLACE["step"], map(str, list(STEPS)[1:])
        here = step.equals(str(number)) if number > 1 else step.differs_from(*later)
        named: dict[str, Any] = {"aria-label": f"Step {number}: {STEPS[number].title}", **here.marks()}
        return html.A(str(number), href=f"#learn/{number}", title=STEPS[number].title, **named)

    hint = html.Span("← → keys")
    return html.Div([hint, *map(link, STEPS)], id="learn-steps", role="navigation")


@cache
def _slide(number: int) -> html.Article:
    name, step = f"learn-{number}", STEPS[number]
    words = [html.P(id=f"{name}-lesson"), html.P(id=f"{name}-finding", className="finding", role="status")]
    try_it = button("Try it on my data", look="primary", id=f"{name}-try", **try_step.on_click(number))
    return html.Article(
        [
            html.Header([html.H2(step.title), html.P(id=f"{name}-source")]),
            html.Div(words, className="words"),
            region(name, step.panels()),
            html.Footer([*step.controls(), try_it]),
            PAINTERS[number].stores(),
        ],
        className="mounted",
        id=f"{name}-slide",
    )


def mount_step(place: Json) -> html.Article:
    return _slide(next((number for number in STEPS if str(number) == place["step"]), 1))


def _draw(number: int, tab: Tab) -> Painting:
    step = STEPS[number]
    scene = step.draw(simulated_sample(step.sample), tab.read(LEARN))
    words = {"lesson": scene.lesson, "finding": scene.finding, "source": scene.source}
    # A number stays on the same line as its sign.
    scene.painting.text |= {
        f"learn-{number}-{part}": text.replace(" %", "\u00a0%") for part, text in words.items()
    }
    return scene.painting


@Action
def try_step(tab: Tab, number: int) -> Outcome:
    """Opens a step's view on the user's sample on show, or else another, or else the step's own sample."""
    if number not in STEPS:
        raise FlowvizError(f"There is no step {number}. Choose from 1 to {len(STEPS)}.")
    step = STEPS[number]
    own = [each.id for each in tab.experiments.own() if each.n_samples]
    changes = Changes()
    if not own:
        tab.experiments.open(step.example)  # which makes it, the first time
        changes = tab.open_experiment(step.example) | FOCUS.set(sample=SIMULATED + step.sample)
        opening = default_plane(simulated_sample(step.sample))
        changes |= tab.after(changes).show_channels(
            *(step.channels or (opening.x.channel, opening.y.channel))
        )
    elif tab.focus.experiment not in own:
        changes = tab.open_experiment(own[0])
    plain = (
        SMOOTHING.replace(Smoothing())
        | CONTOURS.set(rule="probability", parameters={})
        | DISPLAY.set(enlarged=False)
    )
    return Outcome(changes | plain | step.in_dashboard(tab.read(LEARN)), data={"go-to": step.page})


SLIDES = {number: partial(_slide, number) for number in STEPS}
PAINTERS = {
    number: painter(
        [LEARN[name] for name in step.watches], region=f"learn-{number}", name=f"draw-step-{number}"
    )(partial(_draw, number))
    for number, step in STEPS.items()
}
callback(mount_step, lambda: [Output(Id.LEARN_SLIDE, "children"), PLACE.input])
