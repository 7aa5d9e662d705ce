"""The time and the peak memory of work that is done in a new process."""

import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import psutil

HEADER = ["Work", "Seconds", "Of CPU", "Peak so far, MB"]
Row = tuple[str, float, float, float]


def timed(title: str, job: Callable[[], object]) -> Row:
    started = time.perf_counter(), time.process_time()
    job()
    return title, time.perf_counter() - started[0], time.process_time() - started[1], _own_peak()


def _own_peak() -> float:
    """Resident memory, with the pages of mapped files."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    if sys.platform == "linux":  # getrusage would count the parent's peak too
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def in_new_process(work: Callable[..., Iterable[Row]], *arguments: object) -> list[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_listed, work, *arguments).result()


def _listed(work: Callable[..., Iterable[Row]], *arguments: object) -> list[Row]:
    return list(work(*arguments))


def command(title: str, *words: object) -> Row:
    """Runs `flowviz`, start-up included. Its memory is that of all its processes, read ten times a second."""
    own, peak = psutil.Process(), 0
    started = time.perf_counter(), sum(own.cpu_times()[2:4])
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([sys.executable, "-m", "flowviz", *map(str, words)], **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"flowviz {words[0]} failed.")
    return title, time.perf_counter() - started[0], sum(own.cpu_times()[2:4]) - started[1], peak / 1e6
