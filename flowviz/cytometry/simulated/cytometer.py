"""A simulated cytometer: skewed populations, spillover, photon noise, and noise around zero."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.sample import Sample

SCATTER = ("FSC-A", "SSC-A")
AUTOFLUORESCENCE = (45.0, 0.5)
SIZE_EFFECT = 0.45  # how far every signal of one cell follows that cell's size


@dataclass(frozen=True)
class Detectors:
    top: float = 262144.0
    electronic_noise: float = 42.0
    units_per_photon: float = 2.5
    keeps_negatives: bool = True  # a digital instrument does, after subtracting its baseline


@dataclass(frozen=True)
class CellType:
    name: str
    share: float
    signals: Mapping[str, tuple[float, float]]  # marker or scatter channel: median, and sd of its logarithm


@dataclass(frozen=True)
class Experiment:
    title: str
    n_events: int
    seed: int
    dyes: Mapping[str, str]  # marker: detector
    populations: tuple[CellType, ...]
    spills: Mapping[tuple[str, str], float] = field(default_factory=dict)  # (from marker, into marker)
    detectors: Detectors = Detectors()

    @property
    def sample_name(self) -> str:
        return f"{self.title} (simulated)"


def true_populations(experiment: Experiment) -> NDArray[np.intp]:
    """Which of the experiment's populations each event was drawn from, which no real file can tell."""
    shares = np.array([population.share for population in experiment.populations])
    rng = np.random.default_rng([experiment.seed, 1])
    return rng.choice(len(shares), experiment.n_events, p=shares / shares.sum())


def acquire(experiment: Experiment) -> Sample:
    """Run the experiment. The sample holds uncompensated values and their matrix, as a real file does."""
    rng = np.random.default_rng(experiment.seed)
    scatter = [name for name in SCATTER if name in experiment.populations[0].signals]
    markers, detectors = list(experiment.dyes), experiment.detectors
    signals = np.array(
        [
            [p.signals.get(name, AUTOFLUORESCENCE) for name in scatter + markers]
            for p in experiment.populations
        ]
    )[true_populations(experiment)]
    size = rng.standard_normal((experiment.n_events, 1))
    variation = SIZE_EFFECT * size + np.sqrt(1 - SIZE_EFFECT**2) * rng.standard_normal(signals.shape[:2])
    values = signals[..., 0] * np.exp(signals[..., 1] * variation)

    matrix = np.eye(len(markers))
    for (source, target), fraction in experiment.spills.items():
        matrix[markers.index(source), markers.index(target)] = fraction
    light = values[:, len(scatter) :] @ matrix
    noise = np.sqrt(detectors.units_per_photon * light + detectors.electronic_noise**2)
    values[:, len(scatter) :] = rng.normal(light, noise)

    names = [(name, "") for name in scatter] + [(experiment.dyes[marker], marker) for marker in markers]
    return Sample.from_array(
        np.clip(values, -np.inf if detectors.keeps_negatives else 0, detectors.top - 1).astype(np.float32),
        channels=[Channel(i, name, label, top=detectors.top) for i, (name, label) in enumerate(names)],
        name=experiment.sample_name,
        spillover=Spillover(tuple(range(len(scatter), len(names))), matrix) if experiment.spills else None,
        simulated=True,
    )
