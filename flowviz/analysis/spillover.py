"""From a set of control tubes to a matrix: which are unstained, whose detector is whose, and the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flowviz.analysis.cache import cached
from flowviz.cytometry.channel_kinds import FEWEST_SPECTRAL_DETECTORS
from flowviz.cytometry.controls.checks import similarity
from flowviz.cytometry.controls.choices import ControlChoices, MatrixOptions
from flowviz.cytometry.controls.events import (
    ControlEvents,
    Floats,
    detectors_of,
    quantiles,
    read_control,
    robust_sd,
    thinned,
)
from flowviz.cytometry.controls.fit import Stain, autofluorescence_of, cautions_about, fault_of, fit_stain
from flowviz.cytometry.controls.matrix import AUTOFLUORESCENCE, ComputedMatrix, Control
from flowviz.cytometry.controls.names import detector_named, dye_names, names_unstained
from flowviz.cytometry.roles import names_spectral_detector
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

MOST_CONTROLS = 150
SAME_DYE = 0.99  # the similarity of two spectra beyond which they cannot be told apart
PLAUSIBLE = 0.4  # of a dye's brightest signal, which its own detector is taken to have at least

Detectors = tuple[str, ...]


@dataclass(frozen=True)
class Given:
    """A control tube, with the user's corrections."""

    sample: Sample
    name: str
    choices: ControlChoices = ControlChoices()  # noqa: RUF009 (it is frozen)

    @property
    def is_unstained(self) -> bool:
        chosen = self.choices
        return (
            names_unstained(self.name) and not chosen.detector
            if chosen.unstained is None
            else chosen.unstained
        )


def matrix_from(given: Sequence[Given], options: MatrixOptions) -> ComputedMatrix:
    """Fit every control. One that is unsound is flagged, and does not stop the others."""
    if not 0 < len(given) <= MOST_CONTROLS:
        raise FlowvizError(f"Give from 1 to {MOST_CONTROLS} controls, not {len(given):,}.")
    detectors = _shared_detectors(given)
    spectral = options.spectral
    if spectral is None:
        spectral = sum(map(names_spectral_detector, detectors)) >= FEWEST_SPECTRAL_DETECTORS
    controls = {at: _unstained(each, detectors) for at, each in enumerate(given) if each.is_unstained}
    blanks = [control.sample for control in controls.values() if not control.fault]
    stained = {at: each for at, each in enumerate(given) if not each.is_unstained}
    names = dye_names([each.name for each in stained.values()])
    for (at, each), dye in zip(stained.items(), names, strict=True):
        controls[at] = _stained(each, blanks, detectors, (each.choices.dye or dye) if spectral else None)
    ordered = _one_for_each_row([controls[at] for at in range(len(given))], given, detectors, spectral)
    computed = ComputedMatrix(detectors, tuple(ordered), spectral)
    if spectral and options.autofluorescence:
        computed = replace(computed, autofluorescence=_autofluorescence(blanks, detectors))
    if spectral and options.weighted:
        computed = replace(computed, weights=_weights(computed, blanks))
    return computed


@cached
def control_events(sample: Sample, detectors: Detectors) -> ControlEvents:
    return read_control(sample, detectors)


@cached
def _fitted(
    sample: Sample, blank: Sample | None, detectors: Detectors, own: int | None, choices: ControlChoices
) -> Stain | str:
    try:
        unstained = control_events(blank, detectors) if blank else None
        return fit_stain(read_control(sample, detectors), unstained, own, choices)
    except FlowvizError as refusal:
        return str(refusal)


def _shared_detectors(given: Sequence[Given]) -> Detectors:
    """Those of most of the tubes, and any that the user named as a dye's own."""
    raw = [each for each in given if not each.sample.already_compensated] or given
    panels = [tuple(channel.name for channel in each.sample.recorded_channels) for each in raw]
    typical = raw[panels.index(Counter(panels).most_common(1)[0][0])].sample
    wanted = {*(each.name for each in detectors_of(typical)), *(each.choices.detector for each in given)}
    channels = typical.recorded_channels
    detectors = tuple(dict.fromkeys(channel.name for channel in channels if channel.name in wanted))
    if len(detectors) < 2:
        raise FlowvizError("The controls need at least two raw fluorescence detectors.")
    return detectors


def _unstained(given: Given, detectors: Detectors) -> Control:
    try:
        control_events(given.sample, detectors)
    except FlowvizError as refusal:
        return Control(given.sample, given.name, is_unstained=True, fault=str(refusal))
    return Control(given.sample, given.name, is_unstained=True)


def _stained(given: Given, blanks: list[Sample], detectors: Detectors, dye: str | None) -> Control:
    """`dye` names the row when unmixing. Otherwise the row is its detector's."""
    sample, chosen = given.sample, given.choices.detector
    control = Control(sample, given.name, dye or chosen or given.name)
    if chosen is not None and chosen not in detectors:
        return replace(control, fault=f"The controls have no detector “{chosen}”.")
    try:
        blank = _most_alike(sample, blanks, detectors)
    except FlowvizError as refusal:
        return replace(control, fault=str(refusal))
    limits = replace(given.choices, dye=None, detector=None, unstained=None)
    stain = _fitted(sample, blank, detectors, None if chosen is None else detectors.index(chosen), limits)
    if isinstance(stain, Stain) and chosen is None and dye is None:
        named = detector_named(given.name, detectors)
        if named is not None and named != stain.detector:
            as_named = _fitted(sample, blank, detectors, named, limits)
            if isinstance(as_named, Stain) and as_named.spectrum.max() <= 1 / PLAUSIBLE:
                stain = as_named
    if isinstance(stain, str):
        return replace(control, unstained=blank, fault=stain)
    fault, cautions = fault_of(stain, detectors), cautions_about(stain, detectors)
    if changed := _other_voltage(sample, blank, detectors) if stain.populations.from_unstained else "":
        fault = fault or f"{changed} has another voltage in the unstained tube. Record both alike."
    key = dye or detectors[stain.detector]
    return replace(control, key=key, stain=stain, unstained=blank, fault=fault, cautions=tuple(cautions))


def _other_voltage(sample: Sample, other: Sample | None, detectors: Detectors) -> str:
    """The first detector that was set differently in the two tubes."""
    for name in detectors if other else ():
        volts = {tube.keywords.get(f"$P{tube.channel(name).index + 1}V") for tube in (sample, other) if tube}
        if len(volts - {None}) > 1:
            return name
    return ""


@cached
def _scatter_outline(sample: Sample, detectors: Detectors) -> Floats:
    scatter = thinned(read_control(sample, detectors).scatter, 2000)
    return np.arcsinh(quantiles(scatter, [0.1, 0.5, 0.9])) if len(scatter) else np.zeros((3, 2))


def _most_alike(sample: Sample, blanks: list[Sample], detectors: Detectors) -> Sample | None:
    """Of several unstained tubes, the one of the same material, by its scatter."""
    if len(blanks) < 2:
        return next(iter(blanks), None)
    own = _scatter_outline(sample, detectors)
    return min(blanks, key=lambda blank: float(np.abs(_scatter_outline(blank, detectors) - own).sum()))


def _one_for_each_row(
    controls: list[Control], given: Sequence[Given], detectors: Detectors, spectral: bool
) -> list[Control]:
    """Of two controls of one dye, the more precise gives the row. Two dyes cannot share one."""
    stains = {at: each.stain for at, each in enumerate(controls) if each.stain and not each.fault}
    holders: dict[str, int] = {}
    for at in sorted(stains, key=lambda at: (not given[at].choices.detector, stains[at].slopes.errors.max())):
        control = controls[at]
        if spectral and control.key == AUTOFLUORESCENCE:
            controls[at] = replace(control, fault=f"A dye cannot be called “{AUTOFLUORESCENCE}”.")
        elif (holder := holders.setdefault(control.key, at)) != at:
            rival = controls[holder].name
            if similarity(np.array([stains[at].spectrum, stains[holder].spectrum]))[0, 1] >= SAME_DYE - 0.02:
                note = f"Not used: {rival} holds the same dye, and is more precise."
                controls[at] = replace(control, is_spare=True, cautions=(note,))
            else:
                what = "name" if spectral else f"detector, {detectors[stains[at].detector]}"
                controls[at] = replace(control, fault=f"{rival} has another dye with the same {what}.")
    for at, each in enumerate(controls):
        if each.fault and each.key in holders and not each.is_unstained and at not in stains and spectral:
            note = f"Not used: {controls[holders[each.key]].name} holds the same dye. {each.fault}"
            controls[at] = replace(each, is_spare=True, fault="", stain=None, cautions=(note,))
    used = list(holders.values())
    alike = similarity(np.array([stains[at].spectrum for at in used])) if used else np.zeros((0, 0))
    for first, second in np.argwhere(np.triu(alike, 1) >= SAME_DYE):
        control, other = controls[used[second]], controls[used[first]]
        note = f"Its spectrum is nearly that of {other.name}, so the two will be hard to tell apart."
        controls[used[second]] = replace(control, cautions=(*control.cautions, note))
    return controls


def _autofluorescence(blanks: list[Sample], detectors: Detectors) -> Floats:
    """Cells outshine beads, and it is the cells' light that the stained samples hold."""
    if not blanks:
        raise FlowvizError("Autofluorescence is taken from an unstained tube. Add one.")
    spectrum = max((autofluorescence_of(control_events(each, detectors)) for each in blanks), key=np.sum)
    if spectrum.max() <= 0:
        raise FlowvizError("The unstained tube shows no autofluorescence.")
    return np.asarray(spectrum / spectrum.max())


def _weights(computed: ComputedMatrix, blanks: list[Sample]) -> tuple[float, ...]:
    """The inverse of each detector's variance among unstained events, with a mean of 1."""
    tubes = [thinned(control_events(each, computed.detectors).light, 4000) for each in blanks]
    tubes = tubes or [stain.negatives for _, stain in computed.stains]
    if not tubes:
        return ()
    if (glow := computed.autofluorescence) is not None:  # it is unmixed, so its variation is no noise
        tubes = [light - np.outer(glow, glow @ light) / (glow @ glow) for light in tubes]
    variances = np.mean([robust_sd(light) ** 2 for light in tubes], axis=0)
    weights = 1 / np.maximum(variances, 0.01 * np.median(variances) + 1e-12)
    return tuple(float(f"{weight:.5g}") for weight in weights / weights.mean())
