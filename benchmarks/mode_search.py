"""What one user's search for modes costs another user's slider moves."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.report import milliseconds, table
from tests.fcs_writer import fcs_bytes
from tests.server.lab import PASSWORD, Server, User

EVENTS, CHANNELS = 1_000_000, 40


def large_file() -> bytes:
    rng = np.random.default_rng(0)
    events = (8000 * rng.integers(0, 2, (12, CHANNELS))).astype(np.float32)[rng.integers(0, 12, EVENTS)]
    events *= np.exp(0.4 * rng.standard_normal(events.shape, np.float32))
    events += 100 * rng.standard_normal(events.shape, np.float32)
    return fcs_bytes(events, [f"FL{i}-A" for i in range(CHANNELS)])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch), password=PASSWORD) as server:
        searcher, slider = (User(server.url, PASSWORD).begin() for _ in range(2))
        searcher.open(large_file())
        rng = np.random.default_rng(0)

        def move() -> None:
            slider.change({"smoothing.factor": rng.uniform(0.7, 1.4)})
            assert slider.paint("draw-maps")["plots"]

        def moves_while(busy: Callable[[], bool]) -> list[float]:
            start, times = time.perf_counter(), []
            while busy():
                times.append(milliseconds(move, 1))
                time.sleep(0.1)
            return [*np.percentile(times, [50, 95]).tolist(), time.perf_counter() - start]

        def searching() -> bool:
            searcher.paint("follow-search")
            return not searcher.state["searching"]["found"]

        move()
        end = time.perf_counter() + 8
        rows = [
            ["None", *moves_while(lambda: time.perf_counter() < end)],
            ["Running", *moves_while(searching)],
        ]
        table([f"Search of {EVENTS:,} × {CHANNELS}", "Median move, ms", "95th percentile", "Seconds"], rows)


if __name__ == "__main__":
    main()
