"""From a FlowJo workspace to its counts: speed, and agreement with the counts that FlowJo saved.

It needs FlowKit and ../shared/data. Each run starts from the files, with our caches emptied.
"""

import functools
import gc
import logging
import os
import shutil
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import flowviz
from benchmarks.report import table
from flowviz.analysis import cache
from flowviz.io.flowjo.reading import read_workspace
from tests.fcs_writer import write_fcs

WORKSPACES = Path(__file__).resolve().parents[2] / "shared" / "data" / "flowjo"
RUNS = 3
PROGRAMS = (
    "import sys, flowviz; flowviz.open_experiment(sys.argv[1]).counts()",
    "import os, sys, flowkit; path = sys.argv[1]\n"
    "workspace = flowkit.Workspace(path, os.path.dirname(path), filename_as_id=True)\n"
    "workspace.analyze_samples(use_mp=False); workspace.get_analysis_report()",
)

Counts = dict[tuple[str, str], int]  # by sample and population


def ours(path: Path) -> Counts:
    table = flowviz.open_experiment(path).counts().dropna(subset="count")
    return dict(zip(zip(table["sample"], table["population"], strict=True), table["count"], strict=True))


def flowkits(path: Path) -> Counts:
    import flowkit

    workspace = flowkit.Workspace(str(path), str(path.parent), filename_as_id=True)
    workspace.analyze_samples(use_mp=False)
    rows = workspace.get_analysis_report().to_dict("records")
    return {(r["sample_id"], "/".join([*r["gate_path"][1:], r["gate_name"]])): r["count"] for r in rows}


def forget() -> None:
    cache.set_budget(cache.BUDGET)
    for each in gc.get_objects():
        if isinstance(each, type(functools.cache(forget))) and each.__module__.startswith("flowviz"):
            each.cache_clear()


def fastest(count: Callable[[Path], object], path: Path) -> float:
    """Milliseconds of CPU time."""
    times = []
    for _ in range(RUNS):
        forget()
        start = time.process_time()
        count(path)
        times.append(1000 * (time.process_time() - start))
    return min(times)


def in_a_new_process(program: str, path: Path) -> float:
    """Milliseconds of CPU time, with Python's start and the imports."""
    before = os.times()
    subprocess.run([sys.executable, "-c", program, path], check=True, capture_output=True)
    after = os.times()
    return 1000 * (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def with_simulated_events(path: Path, folder: Path) -> Path:
    """A copy of a workspace whose files are not public, beside simulated files of their true size."""
    rng = np.random.default_rng(0)
    for sample in read_workspace(path).samples:
        events = rng.lognormal(9, 1.5, (sample.count or 0, len(sample.labels))).astype(np.float32)
        kept = {name: sample.keywords[name] for name in ("$BTIM", "$ETIM", "$TIMESTEP")}
        write_fcs(folder / sample.file_name, events, list(sample.labels), keywords=kept)
    return Path(shutil.copyfile(path, folder / path.name))


def timed(path: Path) -> list[float]:
    own, theirs = fastest(ours, path), fastest(flowkits, path)
    return [own, theirs, theirs / own]


def real_rows() -> Iterator[list[object]]:
    for path in sorted(WORKSPACES.glob("*/*.wsp")):
        report = flowviz.open_experiment(path).flowjo_report().dropna(subset=["count", "flowjo_count"])
        saved = {(r.sample, r.population): r.flowjo_count for r in report.itertuples()}
        if saved := {key: count for key, count in saved.items() if key[1] != "All events"}:
            found = ours(path), flowkits(path)
            equal = [sum(counts.get(key) == count for key, count in saved.items()) for counts in found]
            yield [path.stem, len(saved), *equal, *timed(path)]


def larger_rows() -> Iterator[list[object]]:
    with TemporaryDirectory() as folder:
        path = with_simulated_events(
            WORKSPACES / "without-events" / "8_color_ICS_with_ellipse.wsp", Path(folder)
        )
        yield ["8 colours, 860,000 simulated events", *timed(path)]
    own, theirs = (in_a_new_process(each, WORKSPACES / "symphony" / "test_suite.wsp") for each in PROGRAMS)
    yield ["test_suite, in a new process", own, theirs, theirs / own]


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # both say which files are missing
    warnings.simplefilter("ignore")
    speed = ["flowviz, ms", "FlowKit, ms", "Ratio"]
    table(["Workspace", "Populations", "Equal in flowviz", "Equal in FlowKit", *speed], real_rows())
    table(["Workspace", *speed], larger_rows())
