"""Points for the mode tests and benchmarks, most of them simulated so that their true modes are known."""

import numpy as np

from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.scales import Logicle, logicle_width, negative_reach
from flowviz.io import read

SLIDES_SHARES = (0.30, 0.22, 0.15, 0.11, 0.08, 0.06, 0.04, 0.026, 0.014)


def correlation_root(rng, d, strength=1.0):
    """A matrix that gives unit-variance noise random correlations, stronger as `strength` grows."""
    factors = np.hstack([strength * rng.normal(size=(d, 3)) / np.sqrt(3), np.eye(d)])
    factors /= np.linalg.norm(factors, axis=1, keepdims=True)
    return np.linalg.cholesky(factors @ factors.T)


def noise(rng, n, d, shape="normal"):
    """Unimodal noise of about unit spread."""
    if shape == "skewed":
        return (rng.lognormal(0, 0.6, (n, d)) - 1) / 0.7
    if shape == "heavy":
        return rng.normal(size=(n, d)) / np.sqrt(rng.chisquare(3, (n, 1)) / 3)
    if shape == "flat":
        return rng.uniform(-1.7, 1.7, (n, d))
    return rng.normal(size=(n, d))


def marker_centres(rng, count, d, separation):
    """Each population is negative or positive for each marker, and any two differ in two or more."""
    patterns = []
    while len(patterns) < count:
        pattern = rng.random(d) < 0.4
        if all((pattern != other).sum() >= 2 for other in patterns):
            patterns.append(pattern)
    return np.array(patterns) * separation


def scattered_centres(rng, count, d, separation):
    """Centres in general position, none closer than `separation` and most of them nearly that close."""
    centres, reach = [np.zeros(d)], separation / np.sqrt(d) / 2
    while len(centres) < count:
        centre = rng.normal(0, reach, d)
        if np.linalg.norm(centres - centre, axis=1).min() >= separation:
            centres.append(centre)
        reach *= 1.002
    return rng.permutation(centres)


def mixture(
    seed,
    n=27_994,
    d=12,
    shares=SLIDES_SHARES,
    separation=5.0,
    centres=marker_centres,
    shape="normal",
    correlation=1.0,
    spreads=(0.8, 1.2),
):
    """Points and their true labels. The defaults are like the blood data of Jing, Koch and Naito."""
    rng = np.random.default_rng(seed)
    shares = np.asarray(shares) / np.sum(shares)
    labels = rng.permutation(np.searchsorted(np.cumsum(shares), (np.arange(n) + 0.5) / n))
    points = np.empty((n, d))
    for label, centre in enumerate(centres(rng, len(shares), d, separation)):
        root = correlation_root(rng, d, correlation) * np.exp(rng.uniform(*np.log(spreads)))
        for rows in np.array_split(np.flatnonzero(labels == label), n // 100_000 + 1):
            points[rows] = centre + noise(rng, len(rows), d, shape) @ root.T
    return points, labels


def recovered(found, truth):
    """Whether the modes and the true populations match one to one, by where most of their events are."""
    populations = truth.max() + 1
    homes = [np.bincount(truth[found == mode]).argmax() for mode in range(found.max() + 1)]
    return sorted(homes) == list(range(populations))


def stained_points(path, markers=None, transformed=False):
    """A file's stains and their titles: compensated and on logicle, unless it holds `transformed` values."""
    sample = read(path)
    stains = [channel for channel in sample.channels if kind_of(sample, channel).kind.is_stain]
    channels = [sample.channel(m) for m in markers] if markers else stains
    columns = [sample.values(channel) for channel in channels]
    if not transformed:
        widths = [logicle_width(negative_reach(column) or 1, 262144) for column in columns]
        columns = [
            Logicle(width=width).forward(column) for width, column in zip(widths, columns, strict=True)
        ]
    return np.column_stack(columns), [channel.label or channel.name for channel in channels]


def with_noise_columns(draw, count):
    points, labels = draw
    return np.hstack([points, np.random.default_rng(len(points)).normal(size=(len(points), count))]), labels


def with_background(draw, share):
    points, labels = draw
    count = int(share * len(points))
    points[:count] = np.random.default_rng(count).uniform(points.min(0), points.max(0), points[:count].shape)
    return points, labels


def altered(draw, change):
    return change(draw[0]), draw[1]


def ion_counts(points):
    """As a mass cytometer gives them: whole counts, mostly zero where a marker is absent, on arcsinh."""
    return np.arcsinh(np.random.default_rng(0).poisson(0.5 * np.exp(0.7 * points)) / 5)


def one(seed, **options):
    return mixture(seed, shares=(1,), separation=0, **options)


def scattered(seed, **options):
    return mixture(seed, centres=scattered_centres, **options)


def pair(seed, small=0.5, **options):
    return scattered(seed, shares=(1 - small, small), **{"spreads": (1, 1), **options})


CASES = {
    "Nine populations, 12 variables": mixture,
    "Nine, markers 3.5 σ apart": lambda s: mixture(s, separation=3.5),
    "Nine, 6 σ apart in no marker's direction": lambda s: scattered(s, separation=6),
    "Nine, 4.5 σ apart in no marker's direction": lambda s: scattered(s, separation=4.5),
    "Nine, strongly correlated": lambda s: mixture(s, correlation=3),
    "Nine, skewed": lambda s: mixture(s, shape="skewed"),
    "Nine, heavy tails (t, 3 degrees)": lambda s: mixture(s, shape="heavy"),
    "Nine, spreads from 0.2 to 1.6": lambda s: mixture(s, spreads=(0.2, 1.6)),
    "Nine, with 28 variables of pure noise": lambda s: with_noise_columns(mixture(s), 28),
    "Nine, with 3 % uniform background": lambda s: with_background(mixture(s), 0.03),
    "Nine, rounded to steps of 1 σ": lambda s: altered(mixture(s), np.round),
    "Nine, negatives clipped to zero": lambda s: altered(mixture(s), lambda x: x.clip(0)),
    "Nine, as ion counts": lambda s: altered(mixture(s), ion_counts),
    "Nine, 2,000 events": lambda s: mixture(s, n=2000),
    "Nine in 2 variables, 6 σ apart": lambda s: scattered(s, d=2, separation=6, correlation=0.5),
    "Nine in 3 variables, 6 σ apart": lambda s: scattered(s, d=3, separation=6, correlation=0.5),
    "Five in 1 variable, 5 σ apart": lambda s: scattered(s, d=1, shares=(5, 4, 3, 2, 1)),
    "Thirty in 2 variables, 5 σ apart": lambda s: scattered(s, d=2, shares=[1] * 30, correlation=0),
    "Thirty in 4 variables, 5 σ apart": lambda s: scattered(s, d=4, shares=[1] * 30, correlation=0),
    "Thirty in 20 variables": lambda s: mixture(s, d=20, shares=np.geomspace(1, 30, 30)),
    "Two, 3.2 σ apart in 12 variables": lambda s: pair(s, separation=3.2, correlation=0),
    "Two, one of 0.3 %, 7 σ apart": lambda s: pair(s, 0.003, separation=7),
    "Two, 60 events in 3 variables, 8 σ apart": lambda s: pair(s, n=60, d=3, separation=8),
    "One Gaussian": one,
    "One, skewed": lambda s: one(s, shape="skewed"),
    "One, log-normal": lambda s: altered(one(s), np.exp),
    "One, heavy tails": lambda s: one(s, shape="heavy"),
    "One, flat, 2 variables": lambda s: one(s, d=2, shape="flat"),
    "One, 200 events in 40 variables": lambda s: one(s, n=200, d=40),
    "One, 50 events in 5 variables": lambda s: one(s, n=50, d=5),
    "One, rounded to steps of 1 σ": lambda s: altered(one(s), np.round),
    "One, half of the values clipped to zero": lambda s: altered(one(s), lambda x: x.clip(0)),
    "One, as ion counts": lambda s: altered(one(s), ion_counts),
}
