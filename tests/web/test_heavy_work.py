"""Heavy work waits its turn, says how far it has come, and can be cancelled."""

import json
import threading
import time

import numpy as np
import pytest

from flowviz.analysis import comparison, tables
from flowviz.cytometry import statistics as cytometry_statistics
from flowviz.figures import palette
from flowviz.io import fcs_writing
from flowviz.progress import reporting
from flowviz.web import jobs, turns
from flowviz.web.app import create_app
from flowviz.web.panels import statistics
from flowviz.web.turns import RightOfWay, Turns
from flowviz.web.wiring import exports, heavy
from tests.server.lab import User, tube, wait_until


def test_turns_go_in_the_order_of_first_asking():
    queue = Turns(2)
    assert [queue.ask(who) for who in "abcde"] == [0, 0, 2, 3, 4]
    queue.finish("a")
    assert [queue.ask(who) for who in "aedc"] == [4, 3, 2, 0]
    queue.give_up("d")
    queue.finish("b")
    assert [queue.ask(who) for who in "cae"] == [1, 2, 0]


def test_someone_who_stops_asking_holds_nobody_up(monkeypatch):
    queue = Turns(1)
    assert [queue.ask(who) for who in "abc"] == [0, 1, 2]
    queue.finish("a")
    monkeypatch.setattr(turns, "PATIENCE", 0.001)
    time.sleep(0.03)
    assert queue.ask("c") == 0


def test_work_that_can_wait_lets_urgent_work_by_but_is_never_shut_out():
    way, done = RightOfWay(60), []

    def work(name, urgent):
        with way.passing(urgent):
            done.append(name)

    with way.passing(True):
        (surface := threading.Thread(target=work, args=("surface", False))).start()
        surface.join(0.05)
        work("maps", True)
    surface.join()
    way.seconds = 0.01
    with way.passing(True):
        work("curves", False)
    assert done == ["maps", "surface", "curves"]


@pytest.fixture
def user(tmp_path):
    user = User(create_app(tmp_path / "data").server).begin()
    for name in "abc":
        user.open(tube(), f"{name}.fcs")
    user.run("draw-gate", {"tool": "quadrant", "points": [(0.5, 0.5)]})
    yield user
    wait_until(lambda: not jobs._turns.working)


def words(answer, place):
    return [part["props"]["children"][0] for part in answer["html"][place] if part["type"] == "span"]


def press(user, answer, place):
    button = answer["html"][place][-1]["props"]
    if "data-run" in button:
        user.run(*json.loads(button["data-run"])[:2])
    else:
        user.apply({"changes": json.loads(button["data-set"])})


def finished(user, painter):
    return wait_until(lambda: not (answer := user.paint(painter))["again_in"] and answer)


@pytest.mark.parametrize(
    ("painter", "place"), [("show-table", "table-progress"), ("rank-tubes", "review-progress")]
)
def test_a_heavy_painter_waits_then_goes_on_in_slices_until_it_is_cancelled(
    user, painter, place, monkeypatch
):
    monkeypatch.setattr(heavy, "MANY_EVENTS", 100)
    monkeypatch.setattr(heavy, "SLICE", -1)
    monkeypatch.setattr(heavy, "_turns", queue := Turns(1))
    queue.ask("another user")
    assert words(user.paint(painter), place) == ["Waiting its turn, with 1 ahead…"]
    assert user.paint("draw-maps")["plots"]
    queue.finish("another user")
    first = user.paint(painter)
    assert words(first, place)[0].endswith(": 1 of 3 tubes")
    press(user, first, place)
    cancelled = user.paint(painter)
    assert (words(cancelled, place), cancelled["again_in"]) == (["Cancelled."], 0)
    press(user, cancelled, place)
    assert words(user.paint(painter), place)[0].endswith(": 2 of 3 tubes")
    last = user.paint(painter)
    assert (last["html"][place], last["again_in"], last["refusal"], queue.working) == ([], 0, "", set())


def test_a_refusal_takes_the_progress_away(user):
    user.change({"focus.experiment": "0" * 16})
    answer = user.paint("show-table")
    assert (bool(answer["refusal"]), answer["html"]) == (True, {"table-progress": []})


def test_large_statistics_are_a_job_that_gives_the_same_table(user, monkeypatch):
    at_once = user.paint("show-statistics")
    monkeypatch.setattr(statistics, "MANY_VALUES", 100)
    monkeypatch.setattr(statistics, "statistics", None)  # the server itself sorts nothing
    press(user, user.paint("show-statistics"), "statistics-progress")
    wait_until(lambda: not jobs._turns.working)
    press(user, user.paint("show-statistics"), "statistics-progress")
    assert user.paint("show-statistics")["again_in"]
    assert finished(user, "show-statistics") == at_once
    user.change({"statistics.measure": "robust_cv"})
    assert not user.paint("show-statistics")["again_in"]
    user.run("draw-gate", {"tool": "quadrant", "points": [(0.3, 0.3)]})
    press(user, again := user.paint("show-statistics"), "statistics-progress")
    assert again["again_in"]


@pytest.mark.parametrize("cause", ["another export", "unfinished"])
def test_a_small_export_becomes_a_job_when_it_would_keep_the_server_busy(user, cause, monkeypatch):
    if cause == "unfinished":
        monkeypatch.setattr(heavy, "SLICE", -1)
        asked = user.run("save-table", "csv")
    else:
        with exports._made_here:
            asked = user.run("save-table", "csv")
    assert asked["download"] is None
    made = user.get(finished(user, "follow-export")["data"]["exported"]["download"]["href"]).data
    monkeypatch.setattr(heavy, "SLICE", 60)
    assert made == user.get(user.run("save-table", "csv")["download"]["href"]).data


def test_a_cancelled_export_leaves_no_part_of_its_file(user, tmp_path):
    with exports._made_here:
        user.run("save-events")
    [workspace] = (tmp_path / "data" / "workspaces").iterdir()
    (workspace / "downloads").mkdir()
    (part := workspace / "downloads" / user.state["exporting"]["order"]["ticket"]).write_bytes(b"half")
    user.run("cancel-export")
    assert (part.exists(), user.state["exporting"]["order"]) == (False, None)


@pytest.mark.parametrize(
    ("action", "argument"),
    [
        ("save-fcs", None),
        ("save-fcs-zip", None),
        ("save-events", None),
        ("save-statistics", None),
        ("save-compared-statistics", None),
        ("save-flowjo", None),
        ("save-experiment", True),
        ("save-table", "csv"),
        ("save-figure", None),
    ],
)
def test_an_export_tells_its_progress_all_the_way(user, action, argument, monkeypatch):
    monkeypatch.setattr(fcs_writing, "_CHUNK_VALUES", 600)
    monkeypatch.setattr(tables, "CELLS_AT_ONCE", 600)
    monkeypatch.setattr(cytometry_statistics, "VALUES_AT_ONCE", 1)
    user.change({"figure.content": "grid"})
    seen = [0]
    with reporting(seen.append):
        assert user.run(action, argument)["download"]
    assert seen[-1] == pytest.approx(1)
    assert np.diff(seen).max() < 0.35


def test_an_overlay_of_too_many_is_refused_before_it_waits_or_reads(user, monkeypatch):
    monkeypatch.setattr(palette, "CATEGORIES", palette.CATEGORIES[:2])
    monkeypatch.setattr(comparison, "resolve_axis", None)
    monkeypatch.setattr(heavy, "MANY_EVENTS", 100)
    user.change({"figure.content": "overlay"})
    assert "takes up to 2 samples" in user.paint("draw-overlay")["refusal"]
    assert "takes up to 2 samples" in user.ask("save-figure")["refusal"]
