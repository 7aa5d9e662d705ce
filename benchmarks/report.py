"""Timing, and the Markdown tables that every benchmark prints."""

import statistics
import time
from collections.abc import Callable, Iterable


def milliseconds(job: Callable[[], object], repeats: int = 5) -> float:
    """The median time on the clock."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        cells = (
            f"{c:,.{0 if c >= 20 else 1 if c >= 2 else 2}f}" if isinstance(c, float) else str(c) for c in row
        )
        print(f"| {' | '.join(cells)} |", flush=True)
