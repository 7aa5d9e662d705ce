"""What one user's search for modes costs another user's slider moves, and what marking modes costs a map."""

import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from flowviz.web.pages.modes.searches import job_for, search_of

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.mode_records import record_findings
from flowviz.analysis.modes import search_modes
from flowviz.analysis.projection import project
from flowviz.analysis.settings import View
from flowviz.web import live
from flowviz.web.app import create_app
from flowviz.web.pages.modes.marks import mode_marks
from flowviz.web.workspace import Workspace
from tests.fcs_writer import write_fcs

EVENTS, CHANNELS = 1_000_000, 40


def request_for(workspace: Workspace, sample_id: str) -> live.Request:
    view = View(plane=default_plane(workspace.sample(sample_id))).model_dump(mode="json")
    state = {**live.default_sections(), "sample": {"id": sample_id}, "view": view, "modes": {"found": "yes"}}
    return live.Request(workspace, state)


def large_sample(workspace: Workspace, scratch: Path) -> str:
    rng = np.random.default_rng(0)
    events = (8000 * rng.integers(0, 2, (12, CHANNELS))).astype(np.float32)[rng.integers(0, 12, EVENTS)]
    events *= np.exp(0.4 * rng.standard_normal(events.shape, np.float32))
    events += 100 * rng.standard_normal(events.shape, np.float32)
    with write_fcs(scratch / "large.fcs", events, [f"FL{i}-A" for i in range(CHANNELS)]).open("rb") as file:
        return workspace.add("large.fcs", file)[0][0].id


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        client = create_app(Path(scratch, "data")).server.test_client()
        workspace = Workspace(Path(scratch, "other"))
        searcher = request_for(workspace, large_sample(workspace, Path(scratch)))
        state, rng = request_for(workspace, "simulated-spleen").state, np.random.default_rng(0)

        def move_slider() -> float:
            state["view"]["smoothing"]["factor"] = rng.uniform(0.7, 1.4)
            start = time.perf_counter()
            if "plots" not in client.post("/live/maps", json={"state": state}).get_json():
                raise RuntimeError("The maps were refused.")
            return 1000 * (time.perf_counter() - start)

        def report(title: str, busy: Callable[[], bool]) -> None:
            start, times = time.perf_counter(), []
            while busy():
                times.append(move_slider())
                time.sleep(0.1)
            median, slow = np.percentile(times, [50, 95])
            print(f"| {title} | {median:.0f} | {slow:.0f} | {time.perf_counter() - start:.1f} |", flush=True)

        move_slider()
        print(f"| Search of {EVENTS:,} × {CHANNELS} | Median move, ms | 95th percentile | Seconds |")
        print("| --- | --- | --- | --- |")
        end = time.perf_counter() + 8
        report("None", lambda: time.perf_counter() < end)
        search = search_of(searcher)
        job = job_for(searcher, search)
        task = partial(record_findings, partial(workspace.sample, searcher.choice.id), search)
        report("As a job", lambda: job.follow(task) != 1)
        thread = threading.Thread(target=search_modes, args=(searcher.sample, search))
        thread.start()
        report("In a thread of the server, for comparison", thread.is_alive)

        mark = partial(mode_marks, searcher, project(searcher.sample, searcher.view.plane))
        print(f"\nMarking {len(mark())} modes takes {min(timeit.repeat(mark, number=100)) * 10:.2f} ms.")


if __name__ == "__main__":
    main()
