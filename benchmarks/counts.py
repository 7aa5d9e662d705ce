"""From a folder of 24 tubes and a Gating-ML file to a table of counts, beside FlowKit."""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import flowkit

import flowviz
from benchmarks.gating import WORKFLOW, write_tube
from benchmarks.report import table
from flowviz.analysis import cache
from flowviz.io.gatingml import write_gates

TUBES, EVENTS, RUNS = 24, 100_000, 5


def with_flowviz(folder: Path, gates: Path) -> list[int]:
    experiment = flowviz.open_experiment(folder)
    experiment.load_gates(gates)
    return experiment.counts().query("population != 'All events'")["count"].tolist()


def with_flowkit(folder: Path, gates: Path) -> list[int]:
    session = flowkit.Session(str(gates), flowkit.load_samples(str(folder), filename_as_id=True))
    session.analyze_samples(use_mp=False)
    return session.get_analysis_report()["count"].tolist()


def main() -> None:
    times: dict[Callable[..., list[int]], list[float]] = {with_flowviz: [], with_flowkit: []}
    with tempfile.TemporaryDirectory() as scratch:
        (gates := Path(scratch, "gates.xml")).write_bytes(write_gates(WORKFLOW))
        for run in range(RUNS):  # each has tubes of its own, so that nothing learnt from a file is used again
            (folder := Path(scratch, str(run))).mkdir()
            for tube in range(TUBES):
                write_tube(folder / f"tube {tube}.fcs", EVENTS, seed=TUBES * run + tube)
            counts = []
            for program, taken in times.items():
                started = time.process_time()
                counts.append(sorted(program(folder, gates)))
                taken.append(1000 * (time.process_time() - started))
            if counts[0] != counts[1]:
                raise SystemExit("The two programs' counts differ.")
            cache.set_budget(cache.BUDGET)  # empties it
            shutil.rmtree(folder, ignore_errors=True)
    ours, theirs = map(statistics.median, times.values())
    table(["flowviz, ms of CPU", "FlowKit, ms of CPU", "Ratio"], [(ours, theirs, theirs / ours)])


if __name__ == "__main__":
    main()
