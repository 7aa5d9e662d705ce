"""One control on the Controls tab: each choice on a plot, and the boxes that correct it."""

import math
from typing import Literal

import numpy as np

from flowviz.analysis.spillover import control_events
from flowviz.cytometry.controls.checks import misalignment
from flowviz.cytometry.controls.choices import ControlChoices
from flowviz.cytometry.controls.events import ControlEvents, scatter_of
from flowviz.cytometry.controls.fit import Stain
from flowviz.cytometry.controls.matrix import ComputedMatrix, Control
from flowviz.errors import FlowvizError
from flowviz.experiment.controls import control_entries, controls_under, matrix_of_controls
from flowviz.experiment.document import SampleEntry
from flowviz.experiment.edits import compensation as edits
from flowviz.figures import controls as figures
from flowviz.figures.screen.parts import Json, node
from flowviz.web.pages.compensation.parts import percent, small_plot
from flowviz.web.pages.compensation.state import COMPENSATION
from flowviz.web.tab import Tab
from flowviz.web.widgets import painted_box, painted_menu
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.painters import Markup
from flowviz.web.wiring.sections import Changes

Limit = Literal["positive_from", "negative_to", "forward", "side"]
_UNSTAINED, _FOUND = "unstained", "found"  # beside the detectors in the menu, which are marked with "="
_KEY = {
    "positives": figures.POSITIVES,
    "their negatives": figures.NEGATIVES,
    "other events": figures.OTHERS,
    "saturated, left out": figures.SATURATED,
}


def control_details(entry: SampleEntry, control: Control, computed: ComputedMatrix) -> list[Markup]:
    is_corrected = entry.control_choices != ControlChoices()
    sends = reset_control.on_click(entry.id)
    again = node("button", "Back to automatic", type="button", className="link", id="reset-control", **sends)
    header = [node("h3", control.name), _detector_menu(entry, control, computed)]
    if computed.spectral and not control.is_unstained:
        box = painted_box("control-dye", control.key, "The dye’s name", **name_dye.on_change(entry.id))
        header.append(node("label", "Channel’s name", box))
    remarks = [control.fault] if control.fault else control.cautions
    parts: list[Markup] = [
        node("header", *header, *[again] * is_corrected),
        node("p", " ".join(remarks), id="control-remarks", className="hint", role="status"),
    ]
    try:
        events = control_events(control.sample, computed.detectors)
    except FlowvizError:
        return parts
    plots = [*_scatter(entry, control, computed, events), _recorded(entry, control, computed, events)]
    key = [node("span", node("i", style={"background": colour}), title) for title, colour in _KEY.items()]
    return [
        *parts,
        node("div", *plots, *_compensated(control, computed, events), className="control-plots"),
        node("p", *key, _counts(control), id="control-counts", className="note colour-key"),
    ]


def _detector_menu(entry: SampleEntry, control: Control, computed: ComputedMatrix) -> Json:
    chosen = entry.control_choices.detector
    found = f"{computed.detectors[control.stain.detector]} (found)" if control.stain and not chosen else ""
    titles = {_FOUND: found or "Find it", _UNSTAINED: "None: unstained"}
    titles |= {f"={name}": name for name in computed.detectors}
    shown = _UNSTAINED if control.is_unstained else f"={chosen}" if chosen else _FOUND
    menu = painted_menu("control-detector", "Detector", titles, shown, choose_detector.on_change(entry.id))
    return node("label", "Detector", menu, id=f"detector-of-{entry.id}")


def _box(entry: SampleEntry, limit: Limit, end: int, label: str, found: float | None) -> Json:
    """What the user set is its value, and what was found is its placeholder."""
    chosen = getattr(entry.control_choices, limit)
    value = chosen[end] if isinstance(chosen, tuple) else chosen
    return painted_box(
        f"control-{limit.replace('_', '-')}-{end}",
        "" if value is None else _rounded(value),
        label,
        placeholder="auto" if found is None else _rounded(found),
        **set_control_limit.on_change((entry.id, limit, end)),
    )


def _rounded(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _scatter(
    entry: SampleEntry, control: Control, computed: ComputedMatrix, events: ControlEvents
) -> list[Json]:
    if not (names := [channel.name for channel in scatter_of(control.sample)]):
        return []
    stain, source = control.stain, events
    if stain and stain.populations.from_unstained and control.unstained:
        source = control_events(control.unstained, computed.detectors)
    gate = stain.populations.gate if stain else None
    limits: tuple[Limit, Limit] = "forward", "side"
    rows = [
        node(
            "div",
            node("span", names[axis]),
            *(
                _box(entry, limit, end, f"{names[axis]} {word}", gate[axis][end] if gate else None)
                for end, word in enumerate(("from", "to"))
            ),
            className="limits",
        )
        for axis, limit in enumerate(limits)
    ]
    figure = figures.scatter_map(events, names, stain, source)
    return [small_plot("Cells or beads", figure, *rows * (not control.is_unstained))]


def _recorded(entry: SampleEntry, control: Control, computed: ComputedMatrix, events: ControlEvents) -> Json:
    stain, names = control.stain, computed.detectors
    lit = stain.spectrum if stain else np.quantile(events.light[:, :5000], 0.99, axis=1)
    chosen = entry.control_choices.detector
    own = stain.detector if stain else names.index(chosen) if chosen in names else int(lit.argmax())
    pair = [own, next(int(at) for at in np.argsort(-lit) if at != own)]
    figure = figures.light_map(events, stain, np.eye(len(names))[pair], [names[at] for at in pair])
    limits: list[tuple[str, Limit, float | None]] = [
        ("Positives from", "positive_from", float(stain.positives[own].min()) if stain else None),
        ("Negatives up to", "negative_to", float(np.quantile(stain.negatives[own], 0.98)) if stain else None),
    ]
    boxes = [
        node("div", node("span", title), _box(entry, limit, 0, title, found), className="limits")
        for title, limit, found in limits
    ]
    return small_plot("As recorded", figure, *boxes * (not control.is_unstained))


def _compensated(control: Control, computed: ComputedMatrix, events: ControlEvents) -> list[Json]:
    """Against the channel in which its positives and negatives line up least well."""
    try:
        matrix = computed.sound_matrix
    except FlowvizError:
        return []
    under, names = controls_under(computed, matrix), matrix.dyes or matrix.detectors
    row = next((at for at, each in under.stains.items() if each is control.stain), None) if under else None
    if under is None or row is None or len(names) < 2:
        return []
    shares, _ = misalignment(under.stains[row], row, under.unmixing)
    worst = max((at for at in range(len(names)) if at != row), key=lambda at: abs(shares[at]))
    figure = figures.light_map(
        events, control.stain, under.unmixing[[row, worst]], [names[row], names[worst]]
    )
    words = f"The medians line up within {percent(abs(shares[worst]))} of the dye’s signal in every channel."
    note = node("p", words, id="control-alignment", className="note")
    return [small_plot(f"{'Unmixed' if matrix.dyes else 'Compensated'}: the worst channel", figure, note)]


def _counts(control: Control) -> str:
    stain: Stain | None = control.stain
    if stain is None:
        return ""
    found, blank = stain.populations, control.unstained
    source = blank.name if found.from_unstained and blank else "this tube"
    words = (
        f"{found.n_positives:,} positives, {stain.n_saturated:,} saturated. The negatives are from {source}."
    )
    if (offset := float(stain.slopes.offsets.max())) > 0.005:
        words += f" The positives’ own autofluorescence, up to {percent(offset)}, is kept out of the row."
    return words


def _correct(tab: Tab, sample_id: str, **choices: object) -> Changes:
    label = f"Correct the control {tab.document.sample(sample_id).name}"
    tab.edit(lambda document: edits.correct_control(document, sample_id, **choices), label)
    return COMPENSATION.set(control=sample_id)


@Action
def choose_detector(tab: Tab, choice: Typed[str]) -> Changes:
    value = str(choice.value)
    detector = value[1:] if value.startswith("=") else None
    return _correct(tab, choice.about, unstained=value == _UNSTAINED, detector=detector)


@Action
def name_dye(tab: Tab, typed: Typed[str]) -> Changes:
    return _correct(tab, typed.about, dye=str(typed.value).strip()[:80] or None)


@Action
def set_control_limit(tab: Tab, typed: Typed[tuple[str, Limit, Literal[0, 1]]]) -> Changes:
    sample_id, limit, end = typed.about
    if not (text := str(typed.value).strip().replace("−", "-")):
        return _correct(tab, sample_id, **{limit: None})
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise FlowvizError(f"“{text:.40}” is not a number. Type one such as 5000, or leave the box empty.")
    if limit not in ("forward", "side"):
        return _correct(tab, sample_id, **{limit: value})
    ends = list(
        getattr(tab.document.sample(sample_id).control_choices, limit) or _found_range(tab, sample_id, limit)
    )
    ends[end] = value
    if ends[0] >= ends[1]:
        raise FlowvizError(f"The range must rise, and {_rounded(ends[0])} to {_rounded(ends[1])} does not.")
    return _correct(tab, sample_id, **{limit: tuple(ends)})


def _found_range(tab: Tab, sample_id: str, limit: Limit) -> tuple[float, float]:
    document = tab.document
    found = zip(control_entries(document), matrix_of_controls(tab.experiment, document).controls, strict=True)
    stain = next((control.stain for entry, control in found if entry.id == sample_id), None)
    return stain.populations.gate[limit == "side"] if stain and stain.populations.gate else (0.0, 1e8)


@Action
def reset_control(tab: Tab, sample_id: str) -> Changes:
    return _correct(tab, sample_id, **vars(ControlChoices()))
