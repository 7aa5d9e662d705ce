"""Modes across simulated experiments: whether a rare population survives, and whether shifts split one.

    python -m benchmarks.pooled_modes [draws [first seed [part of a case's name]]]

Seeds below 4,000 were used while the method was made, and the published table uses none of them.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.pooled_truth import MARKERS, POSITIVE, RARE, experiment_of, kept_labels, simulated_tube


@dataclass(frozen=True)
class Case:
    tubes: int = 32
    events: int = 10_000
    jitter: float = 0.3  # each tube's own shift along each marker, in σ
    batch: float = 0.0  # how far the first `moved` tubes are shifted along three markers, in σ
    moved: int = 16
    rare: float = 0.0  # in the last `holders` tubes
    rare_markers: tuple[int, ...] = POSITIVE[RARE]
    skewed: bool = False
    smear: Callable[[np.random.Generator, int], np.ndarray] | None = None  # see `simulated_tube`
    holders: int = 2
    top: int | None = 262_144


CASES = {
    "0.5 % in 2 of 32 tubes, two markers from its neighbour": Case(rare=0.005),
    "The same, skewed": Case(rare=0.005, skewed=True),
    "The same, from tables, whose short scales squeeze the positives": Case(rare=0.005, top=None),
    "0.5 % in 2 of 32 tubes, one marker from its neighbour": Case(rare=0.005, rare_markers=(3, 4)),
    "One marker apart, skewed": Case(rare=0.005, rare_markers=(3, 4), skewed=True),
    "One marker apart, 1 % in 1 of 32 tubes": Case(rare=0.01, rare_markers=(3, 4), holders=1),
    "No rare population, but a long tail of 2 % in 4 of 32 tubes": Case(
        rare=0.02, smear=lambda rng, count: rng.exponential(4, count), holders=4
    ),
    "Every tube shifted by 0.7 σ on each marker": Case(jitter=0.7),
    "Half of the tubes shifted by 2.5 σ on three markers": Case(batch=2.5),
    "One tube shifted by 2.5 σ on three markers": Case(batch=2.5, moved=1),
}
LARGE = Case(tubes=400, rare=0.005)


def tubes_of(case: Case, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(seed)
    batch = case.batch * (rng.permutation(len(MARKERS)) < 3)
    shifts = rng.normal(0, case.jitter, (case.tubes, len(MARKERS)))
    shifts[: case.moved] += batch
    rare = case.rare * (np.arange(case.tubes) >= case.tubes - case.holders)
    return [
        simulated_tube(rng, case.events, shift, share, case.rare_markers, case.skewed, case.smear)
        for shift, share in zip(shifts, rare, strict=True)
    ]


def is_found_alone(case: Case, seed: int) -> bool:
    """Whether a search of any one tube that holds the rare population has a mode for it."""
    holders = [experiment_of([each], case.top) for each in tubes_of(case, seed)[-case.holders :]]
    return any(len(each.find_modes(sample="Tube 1", together=False).summary.modes) > RARE for each in holders)


def scores(case: Case, seed: int) -> tuple[int, list[float], float]:
    """The number of modes, each true population's F1 against its best mode, and the search's CPU seconds."""
    tubes = tubes_of(case, seed)
    experiment, start = experiment_of(tubes, case.top), time.process_time()
    found = experiment.find_modes()
    seconds, modes = time.process_time() - start, len(found.summary.modes)
    truth, labels = np.concatenate([own for _, own in tubes]), np.concatenate(kept_labels(experiment, found))
    table = np.zeros((truth.max() + 1, modes + 1))
    np.add.at(table, (truth, labels), 1)
    f1 = 2 * table[:, :-1] / (table.sum(axis=1)[:, None] + table.sum(axis=0)[:-1])
    return modes, f1.max(axis=1).tolist(), seconds


def main(draws: int = 5, first_seed: int = 4000, only: str = "") -> None:
    print("| Simulated experiment | One mode for each population | Modes | Lowest F1 | Alone | CPU seconds |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, case in CASES.items():
        if only in name:
            runs = [scores(case, first_seed + draw) for draw in range(draws)]
            right = sum(modes == len(f1) and min(f1) > 0.5 for modes, f1, _ in runs)
            counts = " to ".join(dict.fromkeys(str(pick(run[0] for run in runs)) for pick in (min, max)))
            lowest, seconds = min(min(run[1]) for run in runs), np.median([run[2] for run in runs])
            alone = ""
            if case.rare and case.smear is None:
                alone = f"{sum(is_found_alone(case, first_seed + draw) for draw in range(draws))} of {draws}"
            cells = (name, f"{right} of {draws}", counts, f"{lowest:.2f}", alone, f"{seconds:.1f}")
            print(f"| {' | '.join(cells)} |", flush=True)
    if only in "400 tubes":
        experiment = experiment_of(tubes_of(LARGE, first_seed))
        tracemalloc.start()
        found = experiment.find_modes()
        peak, rarest = tracemalloc.get_traced_memory()[1] / 1e6, found.by_sample().iloc[:, -2]
        print(f"\n400 tubes: {len(found.summary.modes)} modes, in {peak:.0f} MB beyond the events.", end=" ")
        print(f"The smallest has {rarest[-2:].sum()} events in the two tubes with 100 rare ones,", end=" ")
        print(f"and {rarest[:-2].sum()} elsewhere.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:4])  # type: ignore[arg-type]
