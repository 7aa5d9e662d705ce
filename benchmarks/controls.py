"""What each control costs on a real server, from request to whole answer over loopback, at three sizes."""

import itertools
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.report import milliseconds, table
from benchmarks.tubes import write_tube
from flowviz.density.rules import RULES
from tests.server.lab import Server, User

SIZES = (10_000, 1_000_000, 10_000_000)
POLYGON = [(0.1, 0.1), (0.9, 0.1), (0.9, 0.6), (0.5, 0.8), (0.1, 0.6)]


def answered(user: User, *frames: str) -> None:
    for frame in frames:
        assert b'"refusal"' not in user.ask(frame).content[:20]


def moving(user: User, path: str, values, repeats: int, frames: tuple[str, ...] = ("maps",)) -> float:
    values = itertools.cycle(values)
    return milliseconds(lambda: (user.change({path: next(values)}), answered(user, *frames)), repeats)


def upload(user: User, path: Path) -> str:
    with path.open("rb") as file:
        return user.upload(file)["added"][0]


def costs(folder: Path, n_events: int) -> dict[str, float]:
    with Server(folder / f"data-{n_events}") as server:
        user = User(server.url).begin()
        user.run("open-sample", upload(user, write_tube(folder / "tube.fcs", n_events, seed=7)))
        answered(user, "maps")
        factors = [2 ** (step / 10) for step in range(-5, 6)]
        found = {"Bandwidth move": moving(user, "view.smoothing.factor", factors, 44)}
        user.change({"view.smoothing.factor": 1})
        found["Rule move"] = moving(user, "view.rule", RULES, 20)
        found["Surface, on release"] = moving(user, "view.rule", RULES, 8, ("surface",))
        plane = user.state["view"]["plane"]
        shown = plane["x"]["channel"]
        menu = user.read(user.ask("axes"))["props"]["x-channel"]["options"]
        fresh = [each["value"] for each in menu[2:] if each["value"] not in (shown, plane["y"]["channel"])]
        found["Change to an unread channel"] = moving(
            user, "view.plane.x.channel", fresh, 7, ("axes", "maps")
        )
        user.change({"view.plane.x.channel": shown})
        found["Zoom"] = moving(
            user, "view.plane.zoom", [[[0.1 + i / 99, 0.9], [0.1, 0.9]] for i in range(5)], 5
        )
        user.change({"view.plane.zoom": None})

        user.run("draw-gate", {"tool": "polygon", "points": POLYGON})
        user.change({"view.plane.selection.population": "gate1"})
        answered(user, "maps")
        shifts = itertools.count(1)

        def edit_gate() -> None:
            shift = next(shifts) / 200
            sketch = {"tool": "polygon", "points": [(x + shift, y) for x, y in POLYGON]}
            user.run("reshape-gate", {"id": "gate1", "sketch": sketch})
            answered(user, "populations", "gates", "maps")

        found["Gate edit, with counts and the gated maps"] = milliseconds(edit_gate)
        found["Export the four maps as PDF"] = milliseconds(lambda: answered(user, "save-figure"), 3)
        found["Statistics table"] = milliseconds(lambda: answered(user, "statistics"), 1)
    return found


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
        answered(user, "maps")
        time.sleep(5)  # the server's own late imports
        with private_memory(psutil.Process(server.process.pid)) as seen, path.open("rb") as file:
            sent = []

            class Upload:
                """Notes when the last byte has left."""

                def __len__(self) -> int:
                    return path.stat().st_size

                def __iter__(self):
                    yield from iter(lambda: file.read(1 << 20), b"")
                    sent.append(time.perf_counter())

            sample_id = user.upload(Upload())["added"][0]
            stored = time.perf_counter()
            user.run("open-sample", sample_id)
            answered(user, "maps")
            done = time.perf_counter()
    ours, plain = 1000 * (done - sent[0]), milliseconds(path.read_bytes, 3)
    return ours, 1000 * (stored - sent[0]), plain, ours / plain, max(seen)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, middle, large = (costs(Path(folder), size) for size in SIZES)
        rows = ((n, small[n], middle[n], large[n], large[n] / small[n], large[n] / middle[n]) for n in small)
        table(["Control, ms", "10,000", "1 M", "10 M", "10 M ÷ 10,000", "10 M ÷ 1 M"], rows)
        header = ["End of upload to first picture, 10 M × 30, ms", "Of that, storing", "One plain read, ms"]
        table([*header, "Ratio", "Most private memory, MB"], [first_picture(Path(folder))])


if __name__ == "__main__":
    main()
