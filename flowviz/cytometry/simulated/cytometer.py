"""A simulated cytometer: skewed populations, spillover, photon noise, and noise around zero."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.sample import Channel, Sample

TOP = 262144.0
AUTOFLUORESCENCE = (45.0, 0.5)
ELECTRONIC_NOISE = 42.0
UNITS_PER_PHOTON = 2.5
SIZE_EFFECT = 0.45  # how far every signal of one cell follows that cell's size


@dataclass(frozen=True)
class Population:
    name: str
    share: float
    signals: Mapping[str, tuple[float, float]]  # marker or scatter channel: median, and sd of its logarithm


@dataclass(frozen=True)
class Experiment:
    title: str
    n_events: int
    seed: int
    dyes: Mapping[str, str]  # marker: detector
    populations: tuple[Population, ...]
    spills: Mapping[tuple[str, str], float] = field(default_factory=dict)  # (from marker, into marker)

    @property
    def sample_name(self) -> str:
        return f"{self.title} (simulated)"


def acquire(experiment: Experiment) -> Sample:
    """Run the experiment. The sample holds uncompensated values and their matrix, as a real file does."""
    rng = np.random.default_rng(experiment.seed)
    scatter, markers = ["FSC-A", "SSC-A"], list(experiment.dyes)
    shares = np.array([population.share for population in experiment.populations])
    kind = rng.choice(len(shares), experiment.n_events, p=shares / shares.sum())
    signals = np.array(
        [
            [p.signals.get(name, AUTOFLUORESCENCE) for name in scatter + markers]
            for p in experiment.populations
        ]
    )[kind]
    size = rng.standard_normal((experiment.n_events, 1))
    variation = SIZE_EFFECT * size + np.sqrt(1 - SIZE_EFFECT**2) * rng.standard_normal(signals.shape[:2])
    values = signals[..., 0] * np.exp(signals[..., 1] * variation)

    matrix = np.eye(len(markers))
    for (source, target), fraction in experiment.spills.items():
        matrix[markers.index(source), markers.index(target)] = fraction
    light = values[:, len(scatter) :] @ matrix
    values[:, len(scatter) :] = rng.normal(light, np.sqrt(UNITS_PER_PHOTON * light + ELECTRONIC_NOISE**2))

    names = [(name, "") for name in scatter] + [(experiment.dyes[marker], marker) for marker in markers]
    return Sample.from_array(
        np.minimum(values, TOP - 1).astype(np.float32),
        channels=[Channel(i, name, label, top=TOP) for i, (name, label) in enumerate(names)],
        name=experiment.sample_name,
        spillover=Spillover(tuple(range(len(scatter), len(names))), matrix) if experiment.spills else None,
        simulated=True,
    )
