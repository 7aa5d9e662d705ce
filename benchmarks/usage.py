"""What a server uses, and how long its users wait for their maps, while something else goes on."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.people import LONGEST_CHORE, Person, Tally
from tests.server.lab import Server

HEADINGS = (
    "| Case | Seconds | Moves | Errors | Maps, median, ms | Maps, 95th percentile, ms "
    "| All requests, 95th percentile, ms | Peak resident, MB | Without mapped files, MB "
    "| Server CPU for each move answered, ms | Cores that it used |\n"
    f"| --- |{' ---: |' * 10}"
)


def family(server: Server) -> list[psutil.Process]:
    process = psutil.Process(server.process.pid)
    return [process, *process.children(recursive=True)]


def memory(server: Server) -> np.ndarray:
    """Resident bytes over all its processes: in all, and without the files that the system can drop."""
    total = np.zeros(2)
    for process in family(server):
        with suppress(psutil.NoSuchProcess):
            info = process.memory_info()
            total += info.rss, info.rss - getattr(info, "shared", 0)
    return total


def cpu_seconds(server: Server) -> float:
    """Of its processes, with the jobs that they have run. Unlike a wait, it holds on a busy machine."""
    total = 0.0
    for process in family(server):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def measure(
    case: str, server: Server, people: list[Person], seconds: float, chore: Callable[[], None]
) -> None:
    """Lasts for `seconds`, or until the chore is done."""
    tally, peak, over = Tally(), np.zeros(2), threading.Event()
    started, cpu_before = time.perf_counter(), cpu_seconds(server)
    with ThreadPoolExecutor(len(people) + 1) as pool:
        working = [pool.submit(person.work, tally, over.is_set) for person in people]
        doing = pool.submit(chore)
        while (elapsed := time.perf_counter() - started) < seconds or not (
            doing.done() or elapsed > LONGEST_CHORE
        ):
            peak = np.maximum(peak, memory(server))
            time.sleep(0.25)
        over.set()
        for each in working:
            each.result()
        if error := doing.exception():
            tally.errors.append(repr(error))
    cpu = cpu_seconds(server) - cpu_before
    moves = tally.moves + tally.overtaken
    median, high = 1000 * np.percentile(moves, [50, 95])
    print(
        f"| {case} | {elapsed:.0f} | {len(moves)} | {len(tally.errors)} | {median:.0f} | {high:.0f} "
        f"| {1000 * np.percentile(tally.requests, 95):.0f} | {peak[0] / 1e6:.0f} | {peak[1] / 1e6:.0f} "
        f"| {1000 * cpu / len(tally.moves):.0f} | {cpu / elapsed:.1f} |",
        *tally.errors[:1],
        flush=True,
    )
