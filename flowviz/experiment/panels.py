"""Which tubes were run with one panel, and how a tube's detectors and labels differ from the others'."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.markers import marker_in
from flowviz.cytometry.sample import Sample

NEARLY_ALL = 0.75  # of two tubes' detectors: with this share in common, they are of one panel
_MOST_LISTED = 4


@dataclass(frozen=True)
class Setup:
    """What a file says of how it was recorded."""

    instrument: str
    simulated: bool
    markers: tuple[tuple[str, str], ...]  # each detector's name, and the marker in its label

    @property
    def detectors(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.markers)


def setup_of(sample: Sample) -> Setup:
    markers = tuple(
        (channel.name, _marker(channel.name, channel.label)) for channel in sample.recorded_channels
    )
    return _interned(Setup(sample.instrument, sample.simulated, markers))


@lru_cache(4096)
def _marker(name: str, label: str) -> str:
    return marker_in(Channel(0, name, label))


@lru_cache(64)
def _interned(setup: Setup) -> Setup:
    """One object for all the tubes of a plate."""
    return setup


@dataclass(frozen=True)
class Standing:
    """One tube among the others."""

    peers: tuple[str, ...] = ()  # the ids of the tubes with its instrument and detectors, itself included
    differences: str = ""  # in sentences
    labelled_otherwise: tuple[tuple[str, str], ...] = ()  # such detectors, each with its usual marker
    swapped: frozenset[str] = frozenset()  # those where either marker belongs to another detector


def standings(setups: Mapping[str, Setup]) -> dict[str, Standing]:
    """Each tube's standing, by id. What most tubes have is usual; in a tie, what the first has."""
    peers: dict[tuple[str, frozenset[str]], list[str]] = {}
    for key, setup in setups.items():
        peers.setdefault((setup.instrument, setup.detectors), []).append(key)
    tubes = Counter(setups.values())
    panels = _panels(tubes)
    largest = max(panels, key=Counter.total, default=Counter())
    found = {}
    for panel in panels:
        usual = _usual_markers(panel)
        # Two panels of like size are both meant, and neither is the odd one.
        reference = largest if 2 * panel.total() <= largest.total() else panel
        detectors = _commonest_detectors(reference)
        for setup in panel:
            own = tuple(peers[setup.instrument, setup.detectors])
            found[setup] = _standing(setup, own, detectors, usual, panel.total())
    return {key: found[setup] for key, setup in setups.items()}


def _panels(tubes: Counter[Setup]) -> list[Counter[Setup]]:
    """The setups in groups that have nearly the same detectors, with the number of tubes of each."""
    panels: dict[frozenset[str], Counter[Setup]] = {}
    for setup, count in tubes.most_common():
        own, needed = setup.detectors, 1 if setup.simulated else NEARLY_ALL
        key = next((other for other in panels if len(own & other) >= needed * len(own | other)), own)
        panels.setdefault(key, Counter())[setup] = count
    return list(panels.values())


def _commonest_detectors(panel: Counter[Setup]) -> frozenset[str]:
    return Counter(setup.detectors for setup in panel.elements()).most_common(1)[0][0]


def _usual_markers(panel: Counter[Setup]) -> dict[str, tuple[str, int]]:
    """Each labelled detector's commonest marker, and how many tubes label it."""
    votes: dict[str, Counter[str]] = {}
    spellings: dict[str, str] = {}
    for setup, count in panel.items():
        for name, marker in dict(setup.markers).items():
            if marker:
                votes.setdefault(name, Counter())[spellings.setdefault(_bare(marker), marker)] += count
    return {name: (each.most_common(1)[0][0], each.total()) for name, each in votes.items()}


def _standing(
    setup: Setup,
    peers: tuple[str, ...],
    detectors: frozenset[str],
    usual: Mapping[str, tuple[str, int]],
    n_tubes: int,
) -> Standing:
    own = {name: marker for name, marker in dict(setup.markers).items() if name in usual}
    other = [name for name, marker in own.items() if marker and _bare(marker) != _bare(usual[name][0])]
    blank = [name for name, marker in own.items() if not marker and 2 * usual[name][1] > n_tubes]
    changed = [*other, *blank]
    here, elsewhere = {_bare(own[name]) for name in other}, {_bare(marker) for marker, _ in usual.values()}
    swapped = [name for name in changed if _bare(own[name]) in elsewhere or _bare(usual[name][0]) in here]
    parts = []
    if changed:
        labels = [
            f"{name} is {own[name] or 'unlabelled'} here and {usual[name][0]} elsewhere" for name in changed
        ]
        parts.append(f"Its labels {'are swapped' if swapped else 'differ'}: {_listed(labels, '; ')}.")
    if setup.detectors != detectors:
        lacked, added = sorted(detectors - setup.detectors), sorted(setup.detectors - detectors)
        changes = [
            f"{verb} {_listed(names)}" for verb, names in (("lacks", lacked), ("adds", added)) if names
        ]
        parts.append(f"Its detectors differ from the other tubes’: it {', and '.join(changes)}.")
    return Standing(
        peers, " ".join(parts), tuple((name, usual[name][0]) for name in other), frozenset(swapped)
    )


def _bare(marker: str) -> str:
    return re.sub(r"[\W_]", "", marker).casefold()


def _listed(items: Sequence[str], between: str = ", ") -> str:
    more = len(items) - _MOST_LISTED
    return between.join(item[:200] for item in items[:_MOST_LISTED]) + (
        f" and {more} more" if more > 0 else ""
    )
