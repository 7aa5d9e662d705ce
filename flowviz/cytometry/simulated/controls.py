"""Simulated single-stain controls of cells, with the faults of real ones and a known matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.sample import Sample

TOP = 262144.0
TRAITS = ("bright", "saturated", "dim", "rare", "on autofluorescent cells", "continuous")
# Debris, lymphocytes and large autofluorescent cells: share, forward and side scatter, autofluorescence.
_CELLS = np.array([[0.12, 15e3, 8e3, 0.4], [0.68, 60e3, 22e3, 1.0], [0.2, 110e3, 70e3, 6.0]])
# The share of the events that is stained, their median, and the standard deviation of its logarithm.
_STAINS = {
    "bright": (0.3, 20_000, 0.4),
    "saturated": (0.3, 170_000, 0.7),
    "dim": (0.3, 1200, 0.35),
    "rare": (0.004, 15_000, 0.5),
    "on autofluorescent cells": (0.19, 6000, 0.6),
    "continuous": (0.5, 1500, 1.3),
}


@dataclass(frozen=True)
class SimulatedControls:
    stained: dict[str, Sample]  # by detector
    unstained: Sample
    matrix: NDArray[np.float64]
    traits: tuple[str, ...]


def simulate_controls(
    seed: int,
    n_dyes: int = 6,
    n_events: int = 20_000,
    log_amplified: bool = False,
    telling_scatter: bool = True,
) -> SimulatedControls:
    """A random panel's controls, which take the `TRAITS` in turn.

    Args:
        seed: Decides the panel and the events.
        n_dyes: As many as there are detectors.
        n_events: In each tube.
        log_amplified: Record 1,024 channels over four decades, with no negative values.
        telling_scatter: Whether scatter tells the autofluorescent cells from the lymphocytes.
    """
    rng = np.random.default_rng(seed)
    apart = np.arange(n_dyes) - np.arange(n_dyes)[:, None]
    reach = np.where(apart > 0, 0.9 * 0.45 ** np.abs(apart), 0.3 * 0.2 ** np.abs(apart))
    matrix = np.where(apart == 0, 1.0, reach * rng.uniform(0.1, 1, apart.shape))
    glow = rng.uniform(20, 140, n_dyes)
    traits = tuple(TRAITS[at % len(TRAITS)] for at in rng.permutation(n_dyes))
    names = [f"FL{at + 1}-A" for at in range(n_dyes)]
    floor = TOP / 1e4 if log_amplified else None
    channels = [Channel(0, "FSC-A", top=TOP), Channel(1, "SSC-A", top=TOP)]
    channels += [Channel(at + 2, name, top=TOP, log_floor=floor) for at, name in enumerate(names)]

    def tube(dye: int | None) -> Sample:
        kind = rng.choice(3, n_events, p=_CELLS[:, 0])
        size = rng.standard_normal(n_events)

        def varied(width: float, with_size: float) -> NDArray[np.float64]:
            own = np.sqrt(1 - with_size**2) * rng.standard_normal(n_events)
            return np.asarray(np.exp(width * (with_size * size + own)))

        seen_as = kind if telling_scatter else np.minimum(kind, 1)
        scatter = [_CELLS[seen_as, 1] * varied(0.15, 0.9), _CELLS[seen_as, 2] * varied(0.25, 0.6)]
        light = np.outer(_CELLS[kind, 3] * varied(0.3, 0.5), glow)
        if dye is not None:
            share, median, width = _STAINS[traits[dye]]
            carrier = 2 if traits[dye] == "on autofluorescent cells" else 1
            stained = (kind == carrier) & (rng.random(n_events) < share / _CELLS[carrier, 0])
            light += np.outer(stained * median * varied(width, 0.25), matrix[dye])
        light = rng.normal(light, np.sqrt(3 * light + (12 if log_amplified else 40) ** 2))
        if floor:
            light = floor * 10 ** (np.round(256 * np.log10(np.maximum(light, floor) / floor)) / 256)
        values = np.minimum(np.column_stack([*scatter, light]), TOP - 1).astype(np.float32)
        name = "Unstained (simulated)" if dye is None else f"Tube {dye + 1} (simulated)"
        return Sample.from_array(values, channels=channels, name=name, simulated=True)

    return SimulatedControls({name: tube(at) for at, name in enumerate(names)}, tube(None), matrix, traits)
