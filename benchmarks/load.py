"""Twenty people on one shared server, on loopback. Run as `python -m benchmarks.load`.

Each has a simulated sample of a million events in a workspace of their own, and moves a control once a
second. They run the callbacks that the page would run: every one that watches the change, the slow
painters once at rest, and the heartbeat, which saves the view. A move's time runs from when it was
due until the four maps have arrived, so a server that falls behind cannot hide it.
`heavy_load` measures the other way round: one person moves, and twenty ask for heavy work.
Needs 6 GB of free disk.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.people import N_EVENTS, Person, Tube
from benchmarks.usage import HEADINGS, measure
from tests.server.lab import PASSWORD, Server

LARGE_BYTES = 2 * 10**9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20, choices=range(1, 41), metavar="1..40")
    parser.add_argument("--seconds", type=int, default=20, choices=range(3, 121), metavar="3..120")
    parser.add_argument("--workers", default="", help="default: the server's own")
    parser.add_argument("--quick", action="store_true", help="leave out the upload and the search")
    options = parser.parse_args(None if __name__ == "__main__" else [])
    tube = Tube()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data"), password=PASSWORD, workers=options.workers) as server,
    ):
        *people, searcher, uploader = [Person(server, tube, seed) for seed in range(options.users + 2)]
        for person in (*people, searcher):
            person.load()
        for person in people:
            person.open_page()
        print(
            f"{options.users} users, each with {N_EVENTS:,} × {len(tube.names)} simulated events; "
            f"{os.cpu_count()} cores, shared with the load itself\n\n{HEADINGS}"
        )
        repeats = -(-LARGE_BYTES // len(tube.events))
        for case, seconds, chore in [
            ("Moving controls", options.seconds, lambda: None),
            ("While another uploads 2 GB and opens it", 3, lambda: uploader.load(repeats)),
            ("While another finds modes", 3, searcher.find_modes),
        ][: 1 if options.quick else None]:
            measure(case, server, people, seconds, chore)


if __name__ == "__main__":
    main()
