"""Twenty people on one shared server, on loopback. Run as `python -m benchmarks.load`.

Each has a simulated sample of a million events in a workspace of their own, and moves a control once a
second. They run the callbacks that the page would run: every one that watches the change, the slow
painters once at rest, and the heartbeat, which saves the view. A move's time runs from when it was
due until the four maps have arrived, so a server that falls behind cannot hide it.
Needs 6 GB of free disk.
"""

import argparse
import http.client
import itertools
import json
import math
import os
import random
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

import numpy as np
import psutil

from flowviz.cytometry.simulated import EXPERIMENTS
from flowviz.cytometry.simulated.cytometer import acquire
from flowviz.density.contours.rules import RULES
from tests.fcs_writer import fcs_bytes, spillover_keyword
from tests.server.lab import PASSWORD, Server, User

N_EVENTS = 1_000_000
LARGE_BYTES = 2 * 10**9
REST, HEARTBEAT = 0.22, 2.0  # seconds, as in the page
LONGEST_IDLE, LONGEST_CHORE = 60, 180  # seconds
REFUSAL = re.compile(rb'(refusal|complaint)\\?": ?\\?"[^\\"]')
CONTROLS = ["bandwidth"] * 6 + ["rule", "step", "style", "channel"]


class Tube:
    """An FCS file, which can also be sent with its events repeated."""

    def __init__(self) -> None:
        sample = acquire(replace(EXPERIMENTS["blood"], n_events=N_EVENTS))
        self.names = [channel.name for channel in sample.channels]
        self.stains = sample.spillover.names(sample.channels)
        self.labels = [channel.label for channel in sample.channels]
        self.keywords = {"$SPILLOVER": spillover_keyword(self.stains, sample.spillover.matrix)}
        self.events = sample.columns(self.names, compensated=False).astype("<f4").tobytes()

    def pieces(self, repeats: int) -> list[bytes]:
        size = repeats * len(self.events)
        head = fcs_bytes(
            [],
            self.names,
            self.labels,
            self.keywords | {"$TOT": repeats * N_EVENTS},
            header_offsets=lambda first, last: (0, 0),
            text_offsets=lambda first, last: (first, first + size - 1),
        )
        return [head, *[self.events] * repeats]


@dataclass
class Tally:
    moves: list[float] = field(default_factory=list)
    requests: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    overtaken: list[float] = field(default_factory=list)


class Person(User):
    """Keeps connections open and reuses the latest, as a browser does."""

    def __init__(self, server: Server, tube: Tube, seed: int) -> None:
        super().__init__(server.url, PASSWORD)
        self.begin()
        self.port, self.tube, self.random = server.port, tube, random.Random(seed)
        self.cookie = "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.session.cookies)
        self.idle: list[tuple[http.client.HTTPConnection, float]] = []
        self.pool = ThreadPoolExecutor(6)
        mounted = json.dumps([self.frame, self.trigger("page-name", "maps").json()])
        terms = re.findall(r"flowviz\.requestPainting\((\{.*?\}), \.\.\.values", self.get("").text)
        self.painters = [each for each in map(json.loads, terms) if f'"{each["id"]}-painter"' in mounted]
        self.watchers = [
            each
            for each in self.callbacks
            if each["inputs"][0]["id"].startswith("view-")
            and f'"id": "{each["output"].lstrip(".").partition(".")[0]}"' in mounted
        ]
        self.shown: dict[str, str] = {}
        self.asking: dict[str, Future[bytes]] = {}

    def send(self, body: bytes) -> bytes:
        connection, last_used = None, -math.inf
        with suppress(IndexError):
            connection, last_used = self.idle.pop()
        if time.monotonic() - last_used > LONGEST_IDLE:  # the server closes those it no longer hears from
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=LONGEST_CHORE)
        headers = {"Cookie": self.cookie, "Content-Type": "application/json"}
        connection.request("POST", "/_dash-update-component", body, headers)
        response = connection.getresponse()
        answer = response.read()
        self.idle.append((connection, time.monotonic()))
        if response.status not in (200, 204) or (REFUSAL.search(answer[-200:])):
            raise RuntimeError(f"{response.status} {answer[-200:]!r}")
        return answer

    def load(self, repeats: int = 1) -> None:
        pieces = self.tube.pieces(repeats)
        started, offset = self.start_upload(sum(map(len, pieces))).json(), 0
        for piece in pieces:
            for start in range(0, len(piece), started["chunkBytes"]):
                chunk = piece[start : start + started["chunkBytes"]]
                offset = self.send_chunk(started["id"], offset, chunk).json()["received"]
        [sample_id] = self.finish_upload(started["id"]).json()["added"]
        self.show(sample_id)

    def request(self, callback: dict, tally: Tally, value: object = 1) -> Future[bytes]:
        body, started = json.dumps(self.message(callback, value)).encode(), time.perf_counter()

        def timed() -> bytes:
            try:
                return self.send(body)
            except (OSError, RuntimeError, http.client.HTTPException) as error:
                tally.errors.append(repr(error))
                return b""
            finally:
                tally.requests.append(time.perf_counter() - started)

        return self.pool.submit(timed)

    def value(self, location: list[str]) -> object:
        section, *keys = location
        return reduce(
            lambda part, key: (part or {}).get(key), keys, self.state[section.removeprefix("view-")]
        )

    def follow(self, settled: bool, tally: Tally) -> None:
        """Run each callback whose answer is stale, unless a request for it is still in flight."""
        due = [
            (painter["id"], self.callback_on(f"{painter['id']}-request"), painter["watches"])
            for painter in self.painters
            if painter["settled"] == settled
            and all((self.value(where) in values) == has for where, values, has in painter["when"])
        ]
        if not settled:
            due += [(each["output"], each, [[one["id"]] for one in each["inputs"]]) for each in self.watchers]
        for name, callback, watches in due:
            wanted = json.dumps(list(map(self.value, watches)))
            if self.shown.get(name) != wanted and (name not in self.asking or self.asking[name].done()):
                self.shown[name] = wanted
                self.asking[name] = self.request(callback, tally)

    def move(self, tally: Tally) -> None:
        def another(path: str, choices: Iterable[object]) -> None:
            self.change({path: self.random.choice([c for c in choices if c != self.value(path.split("."))])})

        match self.random.choice(CONTROLS):
            case "bandwidth":
                self.change({"smoothing.factor": 2 ** self.random.uniform(-1, 1)})
            case "rule":
                another("contours.rule", RULES)
            case "step":
                another("contours.parameters.probability.step", [0.02, 0.05, 0.1])
            case "style":
                another("contours.style", ["lines", "dots", "filled", "pseudocolour"])
            case "channel":
                shown = [pair[1] for pair in self.state["focus"]["channels"].values()]
                stain = self.random.choice([each for each in self.tube.stains if each not in shown])
                sent = {"number": 1, "argument": {"about": "y-channel", "value": stain}}
                if answer := self.request(self.callback_on("do-change-axis"), tally, sent).result():
                    self.apply(json.loads(answer)["response"]["outcome"]["data"])

    def work(self, tally: Tally, is_over: Callable[[], bool]) -> None:
        due = beat = time.perf_counter() + self.random.random()
        while not is_over():
            time.sleep(max(due - time.perf_counter(), 0))
            self.move(tally)
            self.follow(False, tally)
            if due >= beat:
                beat += HEARTBEAT
                self.request(self.callback_on("heartbeat"), tally)
            self.asking["draw-maps"].result()
            arrived = time.perf_counter()
            tally.moves.append(arrived - due)
            due += 1
            while due + 1 < arrived:  # overtaken by a later move: it is answered no sooner than now
                tally.overtaken.append(arrived - due)
                due += 1
            if arrived + REST < due:
                time.sleep(REST)
                self.follow(True, tally)
        self.finish()

    def finish(self) -> None:
        for asked in self.asking.values():
            asked.result()

    def find_modes(self) -> None:
        self.change({"place.page": "modes"})
        deadline = time.monotonic() + LONGEST_CHORE
        while time.monotonic() < deadline and not self.value(["searching", "found"]):
            time.sleep(self.paint("follow-search")["again_in"])
        if not self.value(["searching", "found"]):
            raise RuntimeError("The mode search did not finish.")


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
    """Of its processes, with the searches that they have run. Unlike a wait, it holds on a busy machine."""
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
        for person, settled in itertools.product(people, (False, True)):  # each has the page open
            person.follow(settled, Tally())
            person.finish()
        print(
            f"{options.users} users, each with {N_EVENTS:,} × {len(tube.names)} simulated events; "
            f"{os.cpu_count()} cores, shared with the load itself\n\n"
            "| Case | Seconds | Moves | Errors | Maps, median, ms | Maps, 95th percentile, ms "
            "| All requests, 95th percentile, ms | Peak resident, MB | Without mapped files, MB "
            "| Server CPU for each move answered, ms | Cores that it used |\n"
            f"| --- |{' ---: |' * 10}"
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
