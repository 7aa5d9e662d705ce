"""Finding the files of a workspace's samples among those at hand. No path in the workspace is followed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from flowviz import io
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.arrivals import Arrival
from flowviz.experiment.document import FileIdentity
from flowviz.experiment.flowjo.matching import Evidence, evidence
from flowviz.experiment.saving import events_digest
from flowviz.io.fcs_text import number


@dataclass(frozen=True)
class Candidate:
    identity: FileIdentity
    arrival: Arrival
    sample: Sample
    evidence: Evidence


def find_described(
    wanted: Iterable[FileIdentity], given: Iterable[Arrival], nearby: Callable[[], Iterable[Arrival]]
) -> dict[FileIdentity, Candidate]:
    """The one file that fits each best. Where two different files fit alike, neither is taken.

    Args:
        wanted: Those that a workspace describes are looked for.
        given: The files that the user handed over.
        nearby: Gives more, which are read only while one is still lacking.
    """
    index: dict[int | None, dict[str, list[FileIdentity]]] = {}  # by events, then by the time that it began
    lacking = set()
    for identity in wanted:
        if described := identity.described:
            began = dict(described.marks).get("$BTIM", "")
            index.setdefault(described.events, {}).setdefault(began, []).append(identity)
            lacking.add(identity)
    if not lacking:
        return {}
    given = list(given)
    candidates = [each for arrival in given for each in _candidates(arrival, index)]
    lacking -= {each.identity for each in candidates}
    seen = {arrival.path for arrival in given}
    for arrival in nearby() if lacking else ():
        found = (
            [] if arrival.path in seen else [c for c in _candidates(arrival, index) if c.identity in lacking]
        )
        candidates += found
        lacking -= {each.identity for each in found if each.evidence.acquisition and each.evidence.name}
        if not lacking:
            break
    by_identity: dict[FileIdentity, list[Candidate]] = {}
    for each in candidates:
        by_identity.setdefault(each.identity, []).append(each)
    best = {identity: _best(own) for identity, own in by_identity.items()}
    return {
        identity: tied[0]
        for identity, tied in best.items()
        if len(tied) == 1 or len({events_digest(each.sample) for each in tied}) == 1
    }


def _candidates(
    arrival: Arrival, index: dict[int | None, dict[str, list[FileIdentity]]]
) -> Iterator[Candidate]:
    """The samples that this file fits best. Several can share it, as when it was added to FlowJo twice."""
    for sample in _datasets(arrival):
        began, found = sample.keywords.get("$BTIM", "").strip(), []
        for alike in (index.get(sample.n_events, {}), index.get(None, {})):
            groups = (alike.get(began, []), alike.get("", [])) if began else alike.values()
            for identity in (each for group in groups for each in group):
                if identity.described and (fit := evidence(identity.described, sample, arrival.base_name)):
                    found.append(Candidate(identity, arrival, sample, fit))
        tied = _best(found)
        if len(tied) == 1 or all(each.evidence.acquisition for each in tied):
            yield from tied


def _best(candidates: list[Candidate]) -> list[Candidate]:
    most = max((each.evidence for each in candidates), default=None)
    return [each for each in candidates if each.evidence == most]


def _datasets(arrival: Arrival) -> list[Sample]:
    with suppress(FlowvizError, OSError):  # it is not one of them
        if arrival.is_sample or arrival.suffix == ".csv":
            has_more = arrival.path and number(arrival.sample.keywords.get("$NEXTDATA", ""))
            return io.read_all(str(arrival.path), arrival.base_name) if has_more else [arrival.sample]
    return []
