"""The memory of one person's server through a long sitting, beside the size of its cache.

Resident memory is read a moment after each step, and its peak is sampled throughout. Jobs are processes of
their own, which end with their work, so they are given apart. Needs 3 GB of free disk.
"""

import argparse
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.people import Person, Tube
from benchmarks.report import table
from benchmarks.tubes import write_wells
from flowviz.web.config import Config
from tests.server.lab import Server

SETTLING = 2.0  # seconds
WELL_EVENTS = 30_000


def look(person: Person) -> None:
    """The page's requests run side by side, each in a thread of the server."""
    person.open_page()
    person.change({"smoothing.factor": person.random.uniform(0.5, 2)})
    person.open_page()


def through_channels(person: Person) -> None:
    for number, stain in enumerate(person.tube.stains):
        person.run("change-axis", {"about": f"{'xy'[number % 2]}-channel", "value": stain})
        look(person)


def sitting(person: Person, folder: Path, millions: int, wells: int) -> Iterator[str]:
    """Yields the name of each step once it is done."""
    look(person)
    yield "The example"
    for number, size in enumerate((millions, 2, 1)):
        person.add_files(person.tube.write(folder / f"tube-{number}.fcs", size))
        through_channels(person)
        yield f"Every channel of {size} M events"
        if not number:
            for key in person.add_gates(20):
                person.change({"focus.population": key})
                look(person)
            person.change({"focus.population": None})
            yield "Twenty gates on them, each shown"
            person.painted("show-statistics")
            person.export("save-figure")
            person.export("save-fcs")
            yield "Statistics, a PDF and an FCS file"
    person.run("new-experiment")
    person.add_files(*write_wells(folder, wells, WELL_EVENTS))
    person.add_gates(7)
    for painter in ("show-table", "show-histograms", "rank-tubes"):
        person.painted(painter)
    yield f"A table, histograms and a ranking of {wells} wells"
    tiles = person.paint("lay-out-grid")["data"]["grid"]["tiles"]
    for start in range(0, wells, 6):
        person.state["tiles"] = tiles | {"ids": tiles["ids"][start : start + 6]}
        person.painted("draw-tiles")
    yield "Every well’s tile"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=10, help="of events in the largest tube")
    parser.add_argument("--wells", type=int, default=384)
    parser.add_argument("--cache-mb", type=int, default=Config().cache_mb)
    options = parser.parse_args()
    cache, peaks, over = options.cache_mb * 2**20 / 1e6, [0.0, 0.0], threading.Event()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data"), cache_mb=options.cache_mb) as server,
    ):
        process = psutil.Process(server.process.pid)

        def watch() -> None:
            while not over.wait(0.05):
                with suppress(psutil.NoSuchProcess):
                    jobs = sum(job.memory_info().rss for job in process.children())
                    peaks[:] = max(peaks[0], process.memory_info().rss / 1e6), max(peaks[1], jobs / 1e6)

        def rows() -> Iterator[list[object]]:
            for step in sitting(Person(server, Tube()), Path(folder), options.millions, options.wells):
                time.sleep(SETTLING)
                settled = process.memory_info().rss / 1e6
                yield [step, settled, f"{settled - cache:+,.0f}", peaks[0], peaks[1] or ""]
                peaks[:] = 0.0, 0.0

        threading.Thread(target=watch, daemon=True).start()
        table(
            ["After", "Resident, MB", f"Less the cache of {cache:.0f} MB", "Peak, MB", "Jobs’ peak, MB"],
            rows(),
        )
        over.set()


if __name__ == "__main__":
    main()
