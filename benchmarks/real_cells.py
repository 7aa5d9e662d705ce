"""Real events from the public files, as pairs of channels on the page's automatic axes.

The instruments are dealt into two halves by a rule that looks at no score. Constants are fitted on one half.
"""

import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import flowviz
from benchmarks.mixtures import Floats
from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.channel_choice import default_pair, without_twins
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.markers import detector_of
from flowviz.cytometry.roles import is_pulse_height

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HALVES = ("tuning", "held-out")
PAIRS = 5  # of channels, from each source
FEWEST_EVENTS = 5000
FEWEST_VALUES = 100  # a channel with fewer distinct values has no density to speak of
COMMONEST = 0.05  # nor has one with this share of its events on a single value in mid-axis

# An experiment's tubes are pooled: a shuffled pool is a sample from one density, and a large one.
EXPERIMENTS = ("activation", "plate", "flowjo/aurora", "flowjo/symphony")
# These share an instrument with another source, and follow it into its half.
FOLLOWERS = {"bd_influx_index_sort": "bd_influx"}


def sources(half: str) -> dict[str, list[flowviz.Sample]]:
    """Each source's tubes. Sources are ranked by their number of events, and dealt to the halves in turn."""
    paths = {path.stem: [path] for path in sorted((DATA / "instruments").glob("*.*"))}
    paths |= {Path(folder).name: sorted((DATA / folder).glob("*.fcs")) for folder in EXPERIMENTS}
    found = {}
    for name, files in paths.items():
        try:
            found[name] = [flowviz.read(file) for file in files]
        except flowviz.FlowvizError:  # the manifest, and the files that are there to be refused
            continue
    sizes = {name: sum(tube.n_events for tube in tubes) for name, tubes in found.items()}
    ranked = sorted((name for name in found if sizes[name] >= FEWEST_EVENTS), key=lambda name: -sizes[name])
    dealt = [name for name in ranked if name not in FOLLOWERS][HALVES.index(half) :: 2]
    return {name: found[name] for name in ranked if FOLLOWERS.get(name, name) in dealt}


def untied(values: Floats, rng: np.random.Generator) -> Floats | None:
    """Each value moved at random within its digitisation step, and NaN for the piles on the two ends.

    Tied values have no density, and a score on them would reward drawing the ties. None if too few differ.
    """
    values = np.where((values > np.nanmin(values)) & (values < np.nanmax(values)), values, np.nan)
    inside = np.isfinite(values)
    distinct, which, counts = np.unique(values[inside], return_inverse=True, return_counts=True)
    if len(distinct) < FEWEST_VALUES or counts.max() > COMMONEST * len(which):
        return None
    edges = np.concatenate([distinct[:1], (distinct[1:] + distinct[:-1]) / 2, distinct[-1:]])
    values[inside] = np.where(counts[which] > 1, rng.uniform(edges[which], edges[which + 1]), distinct[which])
    return values


def _positions(tubes: list[flowviz.Sample], channel: int) -> Floats:
    """From 0 to 1 along the first tube's automatic axis."""
    axis = resolve_axis(tubes[0], AxisSettings(channel=channel), "file")
    places = axis.placer()(np.concatenate([tube.values(channel) for tube in tubes])).astype(np.float64)
    return (places - axis.bounds[0]) / (axis.bounds[1] - axis.bounds[0])


def _pairs(sample: flowviz.Sample, rng: np.random.Generator) -> list[tuple[int, int]]:
    """The pair that the page opens on, and then pairs of different detectors in a random order."""
    measured = [c for c in without_twins(sample, sample.channels) if kind_of(sample, c).kind.is_measurement]
    areas = [channel for channel in measured if not is_pulse_height(channel)]
    first = default_pair(sample)
    others = [
        (x.index, y.index)
        for x, y in itertools.combinations(areas if len(areas) > 3 else measured, 2)
        if detector_of(x) != detector_of(y) and {x.index, y.index} != set(first)
    ]
    return [first, *(others[i] for i in rng.permutation(len(others)))]


def _clouds(name: str, tubes: list[flowviz.Sample]) -> Iterator[tuple[str, Floats]]:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    columns: dict[int, Floats | None] = {}
    for pair in _pairs(tubes[0], rng):
        columns |= {c: untied(_positions(tubes, c), rng) for c in pair if c not in columns}
        x, y = (columns[channel] for channel in pair)
        if x is not None and y is not None:
            points = np.column_stack([x, y])[np.isfinite(x + y)]
            if len(points) >= FEWEST_EVENTS / 2:
                yield " × ".join(tubes[0].channels[c].name for c in pair), rng.permutation(points)


def clouds(half: str) -> Iterator[tuple[str, str, Floats]]:
    """The source's name, the channels' names, and the events, shuffled, on the unit square."""
    for name, tubes in sources(half).items():
        for channels, points in itertools.islice(_clouds(name, tubes), PAIRS):
            yield name, channels, points
