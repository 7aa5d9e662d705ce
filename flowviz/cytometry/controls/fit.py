"""One control, from its events to its row of the matrix or the reason why it gives none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flowviz.cytometry.controls.background import (
    RAREST,
    STANDS_OUT,
    Background,
    leading_detector,
    standing_out,
)
from flowviz.cytometry.controls.choices import ControlChoices
from flowviz.cytometry.controls.events import ControlEvents, Floats, quantiles, robust_sd, thinned
from flowviz.cytometry.controls.populations import (
    Populations,
    dye_filter,
    find_populations,
    refuse_if_off_scale,
)
from flowviz.cytometry.controls.slopes import Slopes, fit_slopes
from flowviz.errors import FlowvizError

LEAST_SEPARATION = 2.0  # standard deviations of the negatives
LARGEST_ERROR = 0.02  # the standard error of a coefficient beyond which a row is of no use
NOTABLE_ERROR = 0.005


@dataclass(frozen=True, eq=False)
class Stain:
    """What was found in a single-stain control. Light is in recorded units, indexed [detector, event]."""

    detector: int
    slopes: Slopes
    populations: Populations
    positives: Floats
    negatives: Floats
    n_saturated: int

    @property
    def spectrum(self) -> Floats:
        return self.slopes.row

    @property
    def separation(self) -> float:
        """How far the positives lie above the negatives, in standard deviations of the negatives."""
        above, below = self.positives[self.detector], self.negatives[self.detector]
        return float((np.median(above) - np.median(below)) / (robust_sd(below) + 1e-9))


def fit_stain(
    events: ControlEvents, unstained: ControlEvents | None, detector: int | None, choices: ControlChoices
) -> Stain:
    """Find a control's populations and fit its row. A control that cannot give a sound one is refused.

    Args:
        events: The control.
        unstained: A tube of the same cells or beads with no dye, if there is one.
        detector: The position of the dye's own detector; by default, the one that it lights most.
        choices: The user's corrections.
    """
    background = Background.of(unstained or events)
    part = _part(events, 25_000)
    scores = background.scores(part.light)
    standing = standing_out(scores)
    lead = leading_detector(standing) if detector is None else detector
    if standing[:, lead].max() < STANDS_OUT and choices.positive_from is None:
        if standing.max() >= 2 * STANDS_OUT:
            raise FlowvizError("Its stain shows in other detectors, but not in this one. Check its detector.")
        refuse_if_off_scale(events)
        raise FlowvizError(
            "No stain stands out from its autofluorescence. If all of its events are stained, add an "
            "unstained tube. Otherwise use a brighter stain."
        )
    autofluorescence = background.spectrum[:, 0]
    is_faint = scores[lead] <= max(4, np.quantile(scores[lead], 0.05))
    is_all_stained = np.quantile(scores[lead], 0.05) > 4
    faint = thinned(unstained.light if unstained and is_all_stained else part.light[:, is_faint], 3000)

    def fitted(own: int, spectrum: Floats, extra: float = 0) -> Stain:
        measure = dye_filter(spectrum / spectrum[own], faint, autofluorescence, extra)
        found = find_populations(events, unstained, own, measure, choices)
        source = unstained if found.from_unstained and unstained else events
        positives = events.light[:, found.positives].astype(np.float64)
        negatives = source.light[:, found.negatives].astype(np.float64)
        slopes = fit_slopes(positives, negatives, own, autofluorescence)
        flat = negatives.reshape(len(negatives), -1)
        return Stain(own, slopes, found, positives, flat, events.saturated.shape[1])

    rough = _rough_spectrum(part.light, scores[lead], background)
    own = int(np.argmax(rough)) if detector is None else detector
    stain = fitted(own, rough if rough[own] > 0 else np.eye(len(rough))[own])
    peak = int(np.argmax(stain.spectrum)) if detector is None else own
    if peak != own or np.abs(stain.slopes.offsets).max() > NOTABLE_ERROR:  # the rough spectrum was too rough
        shape = autofluorescence - stain.spectrum * autofluorescence[own]
        raised = np.linalg.norm(stain.slopes.offsets) * np.median(stain.positives[own])
        stain = fitted(peak, stain.spectrum, float(raised / np.linalg.norm(shape)))
    return stain


def _part(events: ControlEvents, most: int) -> ControlEvents:
    stride = -(-events.light.shape[1] // most)
    return replace(events, light=events.light[:, ::stride], scatter=events.scatter[:, ::stride])


def _rough_spectrum(light: Floats, scores: Floats, background: Background) -> Floats:
    """The median light of the events that score highest, less what may be their autofluorescence."""
    ordered = np.sort(scores)
    clear = ordered[-max(RAREST, int(np.count_nonzero(scores > 5)) // 4)]
    bright = thinned(light[:, scores >= clear], 1000)
    amounts = np.minimum(
        background.amounts(bright), np.quantile(background.amounts(thinned(light, 2000)), 0.5)
    )
    return np.asarray(quantiles(bright - background.spectrum * amounts, [0.5])[0])


def autofluorescence_of(events: ControlEvents) -> Floats:
    """The mean light of an unstained tube's brighter events, without the few that are dirt or clumps."""
    light = thinned(events.light, 4000)
    total = (light / (robust_sd(light)[:, None] + 1e-9)).sum(axis=0)
    low, high = np.quantile(total, [0.3, 0.98])
    return np.asarray(light[:, (total >= low) & (total <= high)].mean(axis=1))


def fault_of(stain: Stain, detectors: Sequence[str]) -> str:
    """Why a fitted row must not be used; empty if it is sound."""
    row, own = stain.spectrum, detectors[stain.detector]
    if not np.isfinite(row).all() or stain.separation < LEAST_SEPARATION:
        return f"Its positives are too close to its negatives in {own}. Use a brighter stain, or beads."
    if row.max() > 5:
        brightest = detectors[int(row.argmax())]
        return f"It is {row.max():.0f} times brighter in {brightest} than in {own}. Check its detector."
    if stain.slopes.errors.max() > LARGEST_ERROR * row.max():
        return f"Its positives are too few or too dim. {_precision(stain, detectors)} Record more events."
    return ""


def _precision(stain: Stain, detectors: Sequence[str]) -> str:
    errors = stain.slopes.errors
    return f"The spill into {detectors[int(errors.argmax())]} is known only to ±{200 * errors.max():.1f} %."


def cautions_about(stain: Stain, detectors: Sequence[str]) -> list[str]:
    """What deserves a look in a row that is used."""
    row, found = stain.spectrum, []
    if stain.slopes.errors.max() > NOTABLE_ERROR:
        found.append(_precision(stain, detectors))
    if row.max() > 1.05:
        found.append(f"It is brighter in {detectors[int(row.argmax())]} than in its own detector.")
    if row.min() < -0.02:
        found.append(
            f"Its spill into {detectors[int(row.argmin())]} is {100 * row.min():.1f} %, which no dye can "
            "give. Check that the values are not compensated already."
        )
    if stain.populations.mismatch > 1.5:
        found.append("No unstained events resemble its positives in scatter. Add a tube of the same cells.")
    return found
