import os
import time
from functools import partial

import pytest

from flowviz import FlowvizError
from flowviz.web import jobs
from flowviz.web.jobs import Job
from flowviz.web.turns import Turns, Waiting
from tests import job_tasks


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def make_old(job, part, seconds):
    os.utime(job.folder / f"{job.key}.{part}", (time.time() - seconds,) * 2)


def no_workers():
    return not jobs._turns.working


@pytest.fixture
def task(tmp_path):
    until(no_workers)
    yield partial(job_tasks.until_released, tmp_path)
    (tmp_path / "release").touch()
    until(no_workers)


def test_another_process_follows_the_same_job_without_starting_it_again(tmp_path, task, monkeypatch):
    job = Job.named(tmp_path, "work")
    until(lambda: job.follow(task) == 0.5)
    with monkeypatch.context() as other_process:
        other_process.setattr(jobs, "_turns", Turns(2))
        assert Job.named(tmp_path, "work").follow(task) == 0.5
        assert no_workers()
    assert job.result() is None
    (tmp_path / "release").touch()
    until(lambda: job.follow(task) == 1)
    assert job.result() == b"done"
    assert not job.keep_going()
    assert len(list(tmp_path.glob("run-*"))) == 1
    jobs.clear_jobs(tmp_path)
    assert job.result() is None


def test_jobs_are_bounded_and_only_their_own_workspace_can_cancel_them(tmp_path, task):
    first, second, third = (Job.named(tmp_path / name, "work") for name in "abc")
    assert first.follow(task) == 0
    with pytest.raises(Waiting):
        Job.named(first.workspace, "more work").follow(task)
    assert second.follow(task) == 0
    with pytest.raises(Waiting, match="2 ahead"):
        third.follow(task)
    third.cancel()
    until(lambda: first.follow(task) == second.follow(task) == 0.5)
    Job(second.workspace, first.key).cancel()
    until(lambda: jobs._turns.working == {first.folder})
    assert first.keep_going()
    assert not second.keep_going()
    assert second.result() is None
    with pytest.raises(FlowvizError, match="no job"):
        Job(second.workspace, f"../../a/jobs/{first.key}")


def test_a_job_that_nobody_asks_about_stops(tmp_path, task):
    job = Job.named(tmp_path, "work")
    until(lambda: job.follow(task) == 0.5)
    make_old(job, "asked", jobs.ABANDONED_AFTER + 1)
    until(no_workers)
    assert job.result() is None


def test_a_job_that_died_with_the_server_is_started_again(tmp_path, task):
    job = Job.named(tmp_path, "work")
    job.folder.mkdir()
    (job.folder / f"{job.key}.progress").write_bytes(b"250")
    assert job.follow(task) == 0.25
    assert no_workers()
    make_old(job, "progress", jobs.DEAD_AFTER + 1)
    until(lambda: job.follow(task) == 0.5)


@pytest.mark.parametrize(
    ("failing", "message"), [(job_tasks.refuse, "Not like"), (job_tasks.die, "stopped early")]
)
def test_a_failure_is_told_once_and_can_be_tried_again(tmp_path, task, failing, message):
    job = Job.named(tmp_path, "work")
    job.follow(failing)
    until(no_workers)
    with pytest.raises(FlowvizError, match=message):
        job.follow(failing)
    assert job.follow(task) == 0
    job.cancel()


def test_only_the_newest_results_are_kept(tmp_path, task):
    old = [Job.named(tmp_path, number) for number in range(jobs.KEPT + 3)]
    old[0].folder.mkdir()
    for age, job in enumerate(old):
        (job.folder / f"{job.key}.result").write_bytes(b"kept")
        make_old(job, "result", age)
    (job := Job.named(tmp_path, "work")).follow(task)
    job.cancel()
    assert [job.result() for job in old] == [b"kept"] * (jobs.KEPT - 1) + [None] * 4
