"""A figure legend, written from the settings."""

from collections.abc import Sequence
from contextlib import suppress

from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.populations import pin_notes, population_name
from flowviz.analysis.projection import window_of
from flowviz.analysis.settings import Plane, Smoothing, View
from flowviz.cytometry.compensation import CompensationState, quoted
from flowviz.cytometry.matrix_choice import compensate, compensation_state
from flowviz.cytometry.sample import Sample
from flowviz.density.contours.rules import rule_named
from flowviz.density.estimate import PILOT, SENSITIVITY, WIDTH_RULES, estimator_named
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.figures.captions import events, percent, remarks, smoothing_note

_STYLES = {
    "lines": "",
    "dots": "Dots are the events outside the last line.",
    "filled": "Dots are the events outside the last line.",
    "pseudocolour": "Events are shaded by the band that they lie in.",
}


def write_legend(
    sample: Sample,
    view: View,
    rules: Sequence[str],
    one_estimate: bool = True,
    one_estimator: bool = True,
    tubes: Sequence[Tube] = (),
) -> str:
    """Without `one_estimate`, the figure has many: then no one count, width or level is quoted."""
    selection = view.plane.selection
    tubes = tubes or [Tube(sample, sample.name, compensation=view.plane.compensation, gates=selection.gates)]
    parts = [_population(view), compensation_sentence(states_of(tubes, view.plane))]
    for tube in tubes:
        notes = pin_notes(tube.gates, selection.population, tube.compensation)
        parts += [sentence for note in notes if (sentence := f"{note}.") not in parts]
    if one_estimate:
        smoothed = smooth(sample, view.plane, view.smoothing)
        note = smoothing_note(smoothed, view.smoothing)
        parts += [f"{events(smoothed.projection.n_events)}.", *remarks(smoothed.projection)]
        if view.plane.zoom is not None:
            parts.append(
                f"Estimate and shares are of the {events(smoothed.projection.binned.n_events)} in view."
            )
    axes = window_of(sample, view.plane)
    scales = "; ".join(f"{axis.title}, {axis.scale.wording()}" for axis in axes)
    parts.append(f"Scales: {scales}.")
    parts.append(smoothing_sentence(view.smoothing, one_estimator) + (f" {note}." if one_estimate else ""))
    for rule in rules:
        chosen = rule_named(rule)
        caption = chosen.caption(**chosen.complete(view.parameters.get(rule, {})))
        held = ""
        if one_estimate and (lines := map_under(rule, smoothed.density, view).contours):
            span = " to ".join(dict.fromkeys(percent(line.share) for line in (lines[-1], lines[0])))
            held = f" ({len(lines)} line{'s' * (len(lines) > 1)}, enclosing {span} of cells)"
        parts.append(rule_sentence(chosen.title, caption + held))
    return " ".join(filter(None, parts))


def rule_sentence(title: str, caption: str) -> str:
    return f"{title}: {caption[0].lower()}{caption[1:]}."


def style_sentence(view: View) -> str:
    return _STYLES[view.style]


def _population(view: View) -> str:
    name = population_name(view.plane)
    return f"Gated on {name}." if name else "Ungated."


def states_of(tubes: Sequence[Tube], plane: Plane) -> dict[CompensationState, list[str]]:
    """Each compensation that these tubes are shown under on this plane, with those tubes' names."""
    states: dict[CompensationState, list[str]] = {}
    for tube in tubes:
        own = tube.own(plane)
        with suppress(FlowvizError):  # its own panel says why it cannot be drawn
            source = compensate(tube.sample, own.compensation)
            shown = [source.channel(axis.channel) for axis in (own.x, own.y)]
            states.setdefault(compensation_state(tube.sample, own.compensation, shown), []).append(tube.name)
    return states


def compensation_sentence(states: dict[CompensationState, list[str]]) -> str:
    if len(states) < 2:
        return "".join(map(str, states))
    groups = (f"{quoted(names, most=3)}: {state}" for state, names in states.items())
    return " ".join(["Compensation differs between the samples.", *groups])


def smoothing_sentence(smoothing: Smoothing, one_estimator: bool) -> str:
    estimator = estimator_named(smoothing.estimator)
    tuning = ""
    if estimator.adaptive:
        sensitivity, pilot = SENSITIVITY.checked(smoothing.sensitivity), PILOT.checked(smoothing.pilot)
        tuning = f" (sensitivity {sensitivity:g}, pilot width × {pilot:g})"
    factor = "" if smoothing.factor == 1 else f"{smoothing.factor:.2g} × "
    rule = WIDTH_RULES.get(smoothing.width_rule, "").lower()
    name = f"Estimator: {estimator.title}{tuning}," if one_estimator else "Each estimator is"
    return f"{name} at {factor}the automatic width ({rule})."
