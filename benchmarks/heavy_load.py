"""One person moves controls on a shared server while twenty others all ask for heavy work at once.

Each of the twenty has 10 M simulated events and three gates in a workspace of their own. Their files are
links to one, so the system caches it once. The mover has 1 M events and behaves as in `load`.
Needs 8 GB of free disk.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.people import N_EVENTS, Person, Tube
from benchmarks.usage import HEADINGS, measure
from tests.server.lab import PASSWORD, Server

GATES = 3
EXPORTS = ["save-fcs", "save-figure", "save-statistics", "save-figure", "save-fcs", "save-events"]


def all_at_once(people: list[Person], work: Callable[[int, Person], object]) -> None:
    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(work, range(len(people)), people))


def statistics(_number: int, person: Person) -> None:
    assert person.painted("show-statistics")["html"]["statistics-table"]


def export(number: int, person: Person) -> None:
    assert person.export(EXPORTS[number % len(EXPORTS)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--millions", type=int, default=10, help="of events for each heavy user")
    options = parser.parse_args()
    tube = Tube()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data"), password=PASSWORD, workers="") as server,
    ):
        large = tube.write(Path(folder, "large.fcs"), options.millions)
        mover, *others = [Person(server, tube, seed) for seed in range(options.users + 1)]
        all_at_once(others, lambda _, person: (person.add_files(large), person.add_gates(GATES)))
        mover.load()
        mover.open_page()
        print(
            f"{options.users} heavy users, each with {options.millions * N_EVENTS:,} × {len(tube.names)} "
            f"simulated events; {os.cpu_count()} cores, shared with the load itself\n\n{HEADINGS}"
        )
        for case, work in [("Statistics", statistics), ("Exports: FCS, PDF, statistics and CSV", export)]:
            measure(case, server, [mover], 3, partial(all_at_once, others, work))


if __name__ == "__main__":
    main()
