import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from flowviz.io.limits import MAX_FILE_BYTES
from flowviz.web.app import create_app
from flowviz.web.config import Config
from flowviz.web.storage import incoming
from flowviz.web.workspace import Workspace
from tests.fcs_writer import fcs_bytes
from tests.server.lab import User, tube


@pytest.fixture
def user(tmp_path):
    return User(create_app(tmp_path, Config(quota_gb=0.0001)).server)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspaces" / "local")


def stored(workspace):
    return [(workspace.folder / "samples" / each / "events").read_bytes() for each in workspace.stored_ids()]


def leave_idle(workspace, seconds):
    for path in workspace.folder.glob("incoming/**/*"):
        os.utime(path, (time.time() - seconds,) * 2)


@pytest.mark.parametrize("seed", range(3))
def test_chunks_that_are_repeated_lost_or_early_still_give_the_file(user, workspace, seed):
    content, random = tube(), np.random.default_rng(seed)
    upload_id, offset = user.start_upload(len(content)).json["id"], 0
    while offset < len(content):
        offset = int(np.clip(offset + random.choice([0, 0, -1500, 700]), 0, len(content) - 1))
        chunk = content[offset : offset + random.integers(1, 4000)]
        offset = user.send_chunk(upload_id, offset, chunk).json["received"]
    assert user.finish_upload(upload_id).json["added"] == workspace.stored_ids()
    assert stored(workspace) == [content]


def test_a_byte_that_ends_a_text_file_on_windows_survives_at_the_end_of_every_chunk(user, workspace):
    content = fcs_bytes(np.frombuffer(b"\x1a" * 800, "<f4").reshape(-1, 2), ["A", "B"])
    content = content[: content.rindex(b"\x1a") + 1]
    upload_id, cut = user.start_upload(len(content)).json["id"], len(content) - 101
    user.send_chunk(upload_id, 0, content[:cut])
    user.send_chunk(upload_id, cut, content[cut:])
    assert user.finish_upload(upload_id).json["refusals"] == []
    assert stored(workspace) == [content]


def test_finishing_again_gives_the_same_answer_and_no_second_sample(user, workspace):
    upload_id = user.start_upload(len(tube())).json["id"]
    user.send_chunk(upload_id, 0, tube())
    twins = [User(user.session.application) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda twin: twin.finish_upload(upload_id).json, twins))
    assert answers == [{"added": workspace.stored_ids(), "refusals": []}] * 3
    assert stored(workspace) == [tube()]


def test_only_the_announced_bytes_are_taken(user, workspace):
    upload_id = user.start_upload(100).json["id"]
    assert "outside the size" in user.send_chunk(upload_id, 50, bytes(51)).json["refusal"]
    user.send_chunk(upload_id, 0, bytes(99))
    assert "has not arrived" in user.finish_upload(upload_id).json["refusal"]
    assert user.send_chunk("..", 0, b"x").status_code == 400
    assert "the limit is" in user.start_upload(MAX_FILE_BYTES + 1).json["refusal"]
    assert user.start_upload(-1).status_code == 400
    assert workspace.stored_ids() == []


def test_a_file_that_is_refused_leaves_nothing_and_frees_its_room(user, workspace):
    for content in (b"", bytes(60_000), bytes(60_000)):
        assert "notes.bin" in user.upload(content, "notes.bin")["refusals"][0]
    assert list(workspace.folder.glob("incoming/*/*")) == []


def test_a_cancelled_or_stalled_upload_gives_up_its_room(user, workspace):
    first = user.start_upload(90_000).json["id"]
    assert "quota" in user.upload(tube())["refusal"]
    user.session.delete(f"/uploads/local/{first}")
    second = user.start_upload(90_000).json["id"]
    leave_idle(workspace, incoming.STALLED_AFTER + 1)
    assert user.upload(tube())["added"]
    assert user.send_chunk(second, 0, b"x").status_code == user.finish_upload(second).status_code == 410


def test_an_upload_waits_an_hour_for_its_next_chunk(user, workspace):
    upload_id = user.start_upload(10).json["id"]
    user.upload(tube())
    leave_idle(workspace, incoming.ABANDONED_AFTER - 10)
    workspace.clear_leftovers()
    assert user.send_chunk(upload_id, 0, b"x").json == {"received": 1}
    leave_idle(workspace, incoming.ABANDONED_AFTER + 10)
    workspace.clear_leftovers()
    assert list(workspace.folder.glob("incoming/*/*")) == list(workspace.folder.glob("incoming/*.json")) == []
