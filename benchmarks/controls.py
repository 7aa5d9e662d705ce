"""What each control costs on a real server, from request to whole answer over loopback, at three sizes."""

import itertools
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.report import milliseconds, table
from benchmarks.tubes import write_tube
from flowviz.density.contours.rules import RULES
from tests.server.lab import Server, User

SIZES = (10_000, 1_000_000, 10_000_000)
FACTORS = [2 ** (step / 10) for step in range(-5, 6)]
POLYGON = [(0.1, 0.1), (0.9, 0.1), (0.9, 0.6), (0.5, 0.8), (0.1, 0.6)]


def answered(user: User, *painters: str) -> None:
    for painter in painters:
        while (answer := user.paint(painter))["again_in"]:  # as when it follows a job
            time.sleep(answer["again_in"])
        assert not answer["refusal"]


def upload(user: User, path: Path) -> str:
    with path.open("rb") as file:
        return user.upload(file)["added"][0]


def controls(user: User):
    """Yields each control's name, its number of repeats, and a function that moves it once."""

    def moving(path: str, values, *painters: str):
        values = itertools.cycle(values)
        return lambda: (user.change({path: next(values)}), answered(user, *painters))

    answered(user, "draw-maps")
    yield "Bandwidth move", 88, moving("smoothing.factor", FACTORS, "draw-maps")
    user.change({"smoothing.factor": 1})
    yield "Rule move", 40, moving("contours.rule", RULES, "draw-maps")
    for name in ("gaussian", "histogram", "equal-count", "sophe"):
        user.change({"smoothing.estimator": name})
        answered(user, "draw-maps")
        yield f"Bandwidth move, {name}", 11, moving("smoothing.factor", FACTORS, "draw-maps")
    user.change({"smoothing.estimator": "adaptive", "smoothing.factor": 1})
    yield "Surface, on release", 20, moving("contours.rule", RULES, "draw-surface")
    axes = next(each for each in user.callbacks if "axis-values" in each["output"])

    def describe_axes() -> dict:
        return user.post("_dash-update-component", json=user.message(axes)).json()["response"]

    def show_x(channel: str) -> None:
        user.run("change-axis", {"about": "x-channel", "value": channel})
        describe_axes()
        answered(user, "draw-maps")

    described = describe_axes()
    shown = [described["axis-values"]["data"][f"{axis}-channel"] for axis in "xy"]
    menu = described["x-channel"]["options"]
    unread = itertools.cycle([each["value"] for each in menu[2:] if each["value"] not in shown])
    yield "Change to an unread channel", 9, lambda: show_x(next(unread))
    show_x(shown[0])
    yield "Zoom", 7, moving("focus.zoom", [[[0.1 + i / 99, 0.9], [0.1, 0.9]] for i in range(7)], "draw-maps")
    user.change({"focus.zoom": None})

    user.run("draw-gate", {"tool": "polygon", "points": POLYGON})
    user.change({"focus.population": (gate := user.state["gating"]["selected"])})
    answered(user, "draw-maps")
    shifts = itertools.count(1)

    def edit_gate() -> None:
        shift = next(shifts) / 200
        sketch = {"tool": "polygon", "points": [(x + shift, y) for x, y in POLYGON]}
        user.run("reshape-gate", {"id": gate, "sketch": sketch})
        answered(user, "list-populations", "outline-gates", "draw-maps")

    yield "Gate edit, with counts and the gated maps", 7, edit_gate
    yield "Export the four maps as PDF", 3, lambda: user.get(user.run("save-figure")["download"]["href"])
    yield "Statistics table", 1, lambda: answered(user, "show-statistics")


def costs(folder: Path):
    """The sizes take turns, so that whatever else the machine does falls on all alike."""
    with ExitStack() as servers:
        users = [User(servers.enter_context(Server(folder / f"data-{n}")).url).begin() for n in SIZES]
        for user, size in zip(users, SIZES, strict=True):
            user.show(upload(user, write_tube(folder / "tube.fcs", size, seed=7)))
        time.sleep(10)  # for the disk, and the servers' late imports
        for same in zip(*map(controls, users), strict=True):
            name, repeats, _ = same[0]
            rounds = [[milliseconds(move, 1) for _, _, move in same] for _ in range(repeats)]
            small, middle, large = map(statistics.median, zip(*rounds, strict=True))
            yield name, small, middle, large, large / small, large / middle


@contextmanager
def private_memory(process: psutil.Process):
    """Yields a list of samples, in MB, of the memory that is not the page cache's."""
    seen, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            memory = process.memory_info()
            seen.append((memory.rss - getattr(memory, "shared", 0)) / 1e6)

    threading.Thread(target=watch).start()
    try:
        yield seen
    finally:
        done.set()


def first_picture(folder: Path):
    path = write_tube(folder / "wide.fcs", SIZES[-1], 30, seed=8)
    with Server(folder / "data-wide") as server:
        user = User(server.url).begin()
        answered(user, "draw-maps")
        time.sleep(5)  # the server's own late imports
        with private_memory(psutil.Process(server.process.pid)) as seen, path.open("rb") as file:
            upload_id = user.send_bytes(file, path.stat().st_size)["id"]
            sent = time.perf_counter()
            [sample_id] = user.finish_upload(upload_id).json()["added"]
            stored = time.perf_counter()
            user.show(sample_id)
            answered(user, "draw-maps")
            done = time.perf_counter()

    def read_in_pieces() -> None:
        with path.open("rb", buffering=0) as file:
            buffer = bytearray(1 << 20)
            while file.readinto(buffer):
                pass

    ours, whole, pieces = (
        1000 * (done - sent),
        milliseconds(path.read_bytes, 3),
        milliseconds(read_in_pieces),
    )
    return [
        ("End of upload to first picture, ms", ours, ""),
        ("Of that, checking and storing the file, ms", 1000 * (stored - sent), ""),
        ("One plain read into memory, ms", whole, ours / whole),
        ("One read through a 1 MB buffer, ms", pieces, ours / pieces),
        ("The server's most private memory, MB", max(seen), ""),
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table(["Control, ms", "10,000", "1 M", "10 M", "10 M ÷ 10,000", "10 M ÷ 1 M"], costs(Path(folder)))
        table(["10 M events × 30 channels", "Measured", "Ours ÷ this"], first_picture(Path(folder)))


if __name__ == "__main__":
    main()
