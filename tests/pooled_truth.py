"""Simulated tubes of one panel, with each event's true population."""

import numpy as np

from flowviz import Sample, open_experiment
from flowviz.cytometry.channel import Channel

MARKERS = ["CD3", "CD4", "CD8", "CD19", "CD25", "CD44", "CD56", "CD69"]
POSITIVE = [(0, 1), (0, 2), (3,), (6,), (0, 1, 5), (4, 7, 3)]  # each population's markers; the last is rare
SHARES = np.array([0.4, 0.25, 0.2, 0.1, 0.05])
RARE = len(SHARES)
APART, SPREAD = 6.0, 0.45  # from negative to positive in σ, and σ on an arcsinh scale


def simulated_tube(rng, events, shift=0.0, rare=0.0, rare_markers=POSITIVE[RARE], skewed=False, smear=None):
    """Values and true labels. `shift` is in σ, for each marker or for all.

    With a `smear`, the rare cells are no population. They trail from the third one along CD25, by distances
    that `smear(rng, count)` draws.
    """
    shares = rng.dirichlet(200 * SHARES)
    labels = rng.choice(RARE, events, p=shares)
    labels[rng.choice(events, round(rare * events), replace=False)] = RARE
    centres = np.zeros((RARE + 1, len(MARKERS)))
    for population, markers in enumerate([*POSITIVE[:RARE], rare_markers]):
        centres[population, list(markers)] = APART
    shape = (events, len(MARKERS))
    noise = (rng.gamma(8, size=shape) - 8) / np.sqrt(8) if skewed else rng.normal(size=shape)
    noise = 0.95 * noise + 0.3 * rng.normal(size=(events, 1))
    if smear is not None:
        trailing = labels == RARE
        labels[trailing] = 2
        noise[trailing, MARKERS.index("CD25")] += smear(rng, trailing.sum())
    return 150 * np.sinh(SPREAD * (centres[labels] + noise + shift) + 0.5), labels


def as_sample(values, name, top):
    channels = [Channel(n, f"FL{n + 1}-A", marker, top) for n, marker in enumerate(MARKERS)]
    return Sample.from_array(values, channels=channels, name=name, simulated=True)


def experiment_of(tubes, top=262_144):
    """`top` is the detectors' range. A table gives none."""
    return open_experiment([as_sample(values, f"Tube {n}", top) for n, (values, _) in enumerate(tubes, 1)])


def kept_labels(experiment, found):
    """Each tube's events' modes, from 0, or -1, as the populations kept from `found` hold them."""
    experiment.keep_modes(found, {f"Mode {n}": n for n in range(1, len(found.summary.modes) + 1)})
    masks = (np.array(list(tube.gates.masks(tube.sample).values())) for tube in experiment.tubes())
    return [np.where(each.any(axis=0), each.argmax(axis=0), -1) for each in masks]
