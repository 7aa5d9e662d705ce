"""Prints a batch of sheets in other processes, while this one reads the events for the next."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from flowviz.analysis.settings import Analysis
from flowviz.errors import FlowvizError
from flowviz.figures.description import Sheet
from flowviz.figures.paper.sheet import Printed, print_sheet
from flowviz.figures.thinning import lightened

FEWEST_FOR_POOL = 12  # sheets; fewer are done before other processes have started
MOST_PRINTERS = 4  # one process cannot keep more of them busy


class Order(NamedTuple):
    sheet: Sheet
    analysis: Analysis
    output: Path


def usual_printers(n_sheets: int) -> int:
    return min(os.cpu_count() or 1, MOST_PRINTERS) if n_sheets >= FEWEST_FOR_POOL else 1


def print_all(orders: Iterable[Order], printers: int) -> Iterator[tuple[Path, Printed]]:
    """In their order. Only a few are waiting at any time. With one printer, no process is started."""
    # The printers use the other cores. Also, threads change the rounding, and with it a pixel here and there.
    with threadpool_limits(1):
        yield from map(_print, orders) if printers < 2 else _print_in_pool(orders, printers)


def _print_in_pool(orders: Iterable[Order], printers: int) -> Iterator[tuple[Path, Printed]]:
    waiting: deque[Future[tuple[Path, Printed]]] = deque()
    # Windows can only spawn, and forking is unsafe once a library has started threads.
    pool = ProcessPoolExecutor(printers, multiprocessing.get_context("spawn"), _start_printer)
    try:
        for order in orders:
            sheet = replace(order.sheet, panels=list(map(lightened, order.sheet.panels)))
            waiting.append(pool.submit(_print, order._replace(sheet=sheet)))
            if len(waiting) > 3 * printers:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
    except BrokenProcessPool:
        raise FlowvizError("A process that was drawing stopped early. Try again with --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _print(order: Order) -> tuple[Path, Printed]:
    return order.output, print_sheet(order.sheet, order.analysis.figure, order.analysis.display)


def _start_printer() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command answers Ctrl+C, and ends its printers
    threadpool_limits(1)
    threading.Thread(target=_end_with_command, daemon=True).start()


def _end_with_command() -> None:
    """Or the printers of a command that was killed would wait for ever."""
    if command := multiprocessing.parent_process():
        command.join()
        os._exit(1)
