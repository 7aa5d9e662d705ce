"""People without browsers, who ask a real server for all that the page would."""

import http.client
import json
import math
import random
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from secrets import token_hex

from flowviz.cytometry.simulated import EXPERIMENTS
from flowviz.cytometry.simulated.cytometer import acquire
from flowviz.density.contours.rules import RULES
from flowviz.web.intake import Destination, take_in
from flowviz.web.workspace import Workspace
from tests.fcs_writer import fcs_bytes, spillover_keyword
from tests.server.lab import Server, User

N_EVENTS = 1_000_000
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

    def write(self, path: Path, repeats: int) -> Path:
        with path.open("wb") as file:
            file.writelines(self.pieces(repeats))
        return path


@dataclass
class Tally:
    moves: list[float] = field(default_factory=list)
    requests: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    overtaken: list[float] = field(default_factory=list)


class Person(User):
    """Keeps connections open and reuses the latest, as a browser does."""

    def __init__(self, server: Server, tube: Tube, seed: int = 0) -> None:
        super().__init__(server.url, server.settings.get("password"))
        self.begin()
        self.port, self.tube, self.random = server.port, tube, random.Random(seed)
        self.data_dir = server.data_dir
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

    def add_files(self, *paths: Path) -> None:
        """As one drop. They are linked into the workspace, which spares the time and room of an upload."""
        workspace = Workspace(self.data_dir / "workspaces" / self.workspace_id)
        to = Destination(drop=token_hex(8), experiment=self.state["focus"]["experiment"])
        for position, path in enumerate(paths):
            with workspace.scratch(path.stat().st_size) as upload:
                upload.file.unlink(missing_ok=True)
                upload.file.hardlink_to(path)
                take_in(workspace, path.name, upload, to.but(position=position))
        self.run("add-uploads", to.drop)

    def add_gates(self, count: int) -> list[str]:
        """Rectangles on the axes on show, each with up to three children. Returns their ids."""
        keys: list[str] = []
        for number in range(count):
            self.change({"focus.population": keys[(number - 1) // 3] if number else None})
            low, high = 0.01 * self.random.uniform(0, 5), self.random.uniform(0.7, 0.95)
            self.run("draw-gate", {"tool": "rectangle", "points": [(low, low), (high, high)]})
            keys.append(self.state["gating"]["selected"])
        self.change({"focus.population": None})
        return keys

    def painted(self, painter: str) -> dict:
        """A painter's last answer, after asking as often as it says to."""
        while (answer := self.paint(painter))["again_in"]:
            time.sleep(answer["again_in"])
        if answer["refusal"]:
            raise RuntimeError(answer["refusal"])
        return answer

    def export(self, action: str, argument: object = None) -> int:
        """Make a file and fetch it. Returns its size."""
        made = self.run(action, argument)
        made = made if made["download"] else self.painted("follow-export")["data"]["exported"]
        if "refusal" in made:
            raise RuntimeError(made["refusal"])
        return sum(map(len, self.get(made["download"]["href"], stream=True).iter_content(1 << 20)))

    def open_page(self) -> None:
        for settled in (False, True):
            self.follow(settled, Tally())
            self.finish()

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
