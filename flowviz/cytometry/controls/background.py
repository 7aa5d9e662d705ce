"""Telling a stain from autofluorescence, which is as bright as a dim dye but lights every detector."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from flowviz.cytometry.controls.events import ControlEvents, Floats, lowest_cloud, quantiles, thinned

COLOUR_VARIES = 0.2  # how far one cell's autofluorescence strays from the usual spectrum
RAREST = 15  # events
STANDS_OUT = 3.5  # the least `standing_out` of a stain


@dataclass(frozen=True, eq=False)
class Background:
    """An unstained event's light: some amount of one spectrum, and noise. Both are columns, by detector."""

    spectrum: Floats
    noise: Floats

    @classmethod
    def of(cls, events: ControlEvents) -> Self:
        """From an unstained tube, or from a control of which a tenth or more is unstained."""
        light = thinned(events.light, 3000)
        total = light.sum(axis=0)
        centre, spread = lowest_cloud(total)
        if np.quantile(total, 0.4) > centre + 12 * spread > centre:  # most of its events are stained
            light = light[:, total <= centre + 6 * spread]
        low, middle = quantiles(light, [0.04, 0.33])
        noise = (middle - low) / 1.3
        # A log amplifier can put a third of the events on one value.
        noise = np.maximum(noise, np.where(noise > 0, 0.2, 1) * (np.median(noise) or 1.0))[:, None]
        found = cls(np.maximum(middle[:, None], noise), noise)
        for _ in range(3):
            strays = np.abs(found.scores(light)).max(axis=0)
            usual = light[:, strays <= max(np.quantile(strays, 0.3), 3.5)]
            amounts = found.amounts(usual)
            brighter = usual[:, amounts >= np.quantile(amounts, 0.8)]
            found = cls(np.maximum(brighter.mean(axis=1, keepdims=True), 0.5 * noise), noise)
        return found

    def amounts(self, light: Floats) -> Floats:
        """Each event's autofluorescence, read from its dimmer detectors, where a dye is least likely."""
        ratios = np.ascontiguousarray(((light + 0.7 * self.noise) / self.spectrum).T, np.float32)
        return np.maximum(np.sort(ratios)[:, (len(light) - 1) // 4], 0)

    def scores(self, light: Floats) -> Floats:
        """How far each event's light exceeds its autofluorescence, in standard deviations."""
        expected = self.spectrum.astype(np.float32) * self.amounts(light)
        return (light - expected) / np.sqrt(
            self.noise.astype(np.float32) ** 2 + (COLOUR_VARIES * expected) ** 2
        )


def standing_out(scores: Floats) -> Floats:
    """By what factor each detector's `Background.scores` outdo the quieter detectors'.

    It is indexed [share of the events, detector], from the highest 30 % to the highest few events.
    """
    rarest = 1 - RAREST / scores.shape[1]
    levels = np.maximum(quantiles(scores, [min(share, rarest) for share in (0.7, 0.93, 0.98, 0.997, 1)]), 0)
    quiet = np.quantile(levels, 0.4, axis=1, method="lower")[:, None]
    return np.asarray(levels / np.maximum(quiet, 1.5))


def leading_detector(standing: Floats) -> int:
    """That of the commonest clear stain, since a few bright events may be carried over from another tube."""
    clear = standing.max(axis=1) >= min(2 * STANDS_OUT, standing.max())
    return int(standing[clear.argmax()].argmax())
