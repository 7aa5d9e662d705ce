"""Opening a simulated FCS file and getting two channels, side by side with FlowIO.

Needs `pip install flowio`. Run as `python -m benchmarks.reading`.
"""

import statistics
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import flowio
import numpy as np

from benchmarks.report import milliseconds
from flowviz.io import read
from tests.fcs_writer import spillover_keyword, write_fcs

N_EVENTS, N_CHANNELS, PAIR, REPEATS = 2_000_000, 20, [4, 11], 7
NAMES = [f"FL{n + 1}-A" for n in range(N_CHANNELS)]
MATRIX = np.where(np.eye(N_CHANNELS), 1.0, 0.02)


def with_flowviz(path: Path, compensated: bool = False) -> np.ndarray:
    return read(path).columns(PAIR, compensated)


def with_flowio(path: Path, compensated: bool = False) -> np.ndarray:
    events = flowio.FlowData(str(path)).as_array()
    return events @ np.linalg.inv(MATRIX)[:, PAIR] if compensated else events[:, PAIR]


def with_flowio_buffer(path: Path) -> np.ndarray:
    """The least that FlowIO can be made to do: its stored numbers, with no $PnE or $PnG applied."""
    stored = np.frombuffer(flowio.FlowData(str(path)).events, dtype=np.float32)
    return stored.reshape(-1, N_CHANNELS)[:, PAIR].astype(np.float64)


def megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(case: str, ours: Callable[[], np.ndarray], theirs: Callable[[], np.ndarray]) -> None:
    np.testing.assert_allclose(ours(), theirs(), rtol=0, atol=1e-6)
    turns = [(milliseconds(ours, 1), milliseconds(theirs, 1)) for _ in range(REPEATS)]
    our_time, their_time = (statistics.median(times) for times in zip(*turns, strict=True))
    print(
        f"| {case} | {our_time:.0f} | {their_time:.0f} | {their_time / our_time:.1f} "
        f"| {megabytes(ours):.0f} | {megabytes(theirs):.0f} |"
    )


def main() -> None:
    data = 262144 * np.random.default_rng(0).random((N_EVENTS, N_CHANNELS), dtype=np.float32)
    keywords = {"$SPILLOVER": spillover_keyword(NAMES, MATRIX)}
    print(f"{N_EVENTS:,} × {N_CHANNELS} floats, FlowIO {flowio.__version__}, median of {REPEATS}\n")
    print("| Two channels | flowviz, ms | FlowIO, ms | Times faster | flowviz, MB | FlowIO, MB |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as directory:
        little = write_fcs(Path(directory, "little.fcs"), data, NAMES, keywords=keywords)
        big = write_fcs(Path(directory, "big.fcs"), data, NAMES, keywords=keywords, big_endian=True)
        for case, path, compensated in [
            ("Little-endian", little, False),
            ("Big-endian", big, False),
            ("Compensated by a dense 20 × 20 matrix", little, True),
        ]:
            compare(case, partial(with_flowviz, path, compensated), partial(with_flowio, path, compensated))
        compare(
            "Against FlowIO's bare buffer", partial(with_flowviz, little), partial(with_flowio_buffer, little)
        )


if __name__ == "__main__":
    main()
