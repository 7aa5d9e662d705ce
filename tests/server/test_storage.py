import errno
import os
import shutil
import threading
import time
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import pytest

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.projection import project
from flowviz.errors import FlowvizError
from flowviz.web.config import Config, DataDir
from flowviz.web.intake import Destination, take_in
from flowviz.web.storage import opened
from flowviz.web.storage.housekeeping import tidy
from flowviz.web.storage.records import read_record, write_record
from flowviz.web.workspace import Workspace
from tests.fcs_writer import fcs_bytes
from tests.server.lab import PASSWORD, store, tube

DAY = 24 * 3600


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspaces" / "one", quota=100_000)


def add(workspace, content, name="tube.fcs"):
    return store(workspace, name, content).id


def add_zip(workspace, members, name="tubes.zip"):
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for member, content in members.items():
            writer.writestr(member, content)
    with workspace.scratch(len(archive.getvalue())) as upload:
        upload.file.write_bytes(archive.getvalue())
        assert take_in(workspace, name, upload, Destination())["added"]


def disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("name", ["../../escape.fcs", "/etc/escape", "C:\\escape.fcs", "CON"])
def test_no_file_name_reaches_a_path(workspace, tmp_path, name):
    add(workspace, tube(), name)
    add_zip(workspace, {"../escape.fcs": tube()}, name.rpartition("/")[2])
    assert workspace.entries()[0].name == name
    assert not [path for path in tmp_path.rglob("*") if "escape" in path.name or path.name == "CON"]


def test_an_id_is_never_a_path(workspace):
    sample_id = add(workspace, tube())
    neighbour = Workspace(workspace.folder.with_name("two"))
    add(neighbour, tube())
    for act in (neighbour.sample, neighbour.remove):
        with pytest.raises(FlowvizError, match="no longer in this workspace"):
            act(f"../../one/samples/{sample_id}")


def test_a_full_quota_refuses_until_something_is_removed(workspace):
    first = add(workspace, tube(5000))
    with pytest.raises(FlowvizError, match=r"needs 60\.\d kB, .* left of its quota of 100 kB"):
        add(workspace, tube(5000))
    assert workspace.stored_ids() == [first]
    workspace.remove(first)
    add(workspace, tube(5000))


def test_uploads_under_way_count_against_the_quota(workspace):
    upload = workspace.receive(90_000)
    with pytest.raises(FlowvizError, match="quota"):
        add(workspace, tube())
    upload.discard()
    add(workspace, tube())


def test_a_zip_counts_as_what_it_expands_to(workspace):
    with pytest.raises(FlowvizError, match="quota"):
        add_zip(workspace, {"a.csv": "x,y\n" + "1,2\n" * 50_000})
    assert list(workspace.folder.glob("incoming/*/*")) == []
    add_zip(workspace, {"a.fcs": tube(7000)})  # the zip itself is not charged as well


def test_the_last_of_the_disk_is_kept_for_views(workspace, monkeypatch):
    usage = shutil.disk_usage(".")._replace(total=1_000_000, free=60_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    add(workspace, tube())
    neighbour = Workspace(workspace.folder.with_name("two"))
    neighbour.receive(30_000)
    with pytest.raises(FlowvizError, match="disk is full"):
        add(workspace, tube())


def test_a_disk_that_fills_leaves_no_half_sample_and_the_last_record(workspace, monkeypatch):
    def files():
        return {path for path in workspace.folder.rglob("*") if path.is_file() and path.suffix != ".lock"}

    workspace.rename("Before")
    before = files()
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(FlowvizError, match="disk is full"):
        add(workspace, tube())
    with pytest.raises(FlowvizError, match="disk is full"):
        workspace.rename("After")
    assert (workspace.name, files()) == ("Before", before)


@pytest.mark.parametrize("damage", [b"", b"\0" * 90, b"[]", b'{"version": 1}'])
def test_a_damaged_record_costs_only_a_name(workspace, damage):
    first, second = add(workspace, tube(100)), add(workspace, b"x,y\n1,2\n3,5\n", "table.csv")
    whole = add(workspace, tube(300), "whole.fcs")
    opened.close_samples(lambda _: True)
    for record in ("workspace.json", f"samples/{first}/sample.json", f"samples/{second}/sample.json"):
        (workspace.folder / record).write_bytes(damage)
    assert [workspace.sample(each).n_events for each in (first, second, whole)] == [100, 2, 300]
    listed = {entry.id: (entry.name.split()[0], entry.event_counts) for entry in workspace.entries()[:3]}
    assert listed == {first: ("Recovered", [100]), second: ("Recovered", [2]), whole: ("whole.fcs", [300])}
    workspace.rename("Mended")
    add(workspace, tube())
    assert workspace.name == "Mended"


def test_a_record_is_replaced_while_others_read_it(tmp_path):
    path, over = tmp_path / "record.json", threading.Event()
    write_record(path, {"step": 0})

    def keep_reading():
        steps = [0]
        while not over.wait(0.001):
            steps.append(read_record(path)["step"])
        return steps

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(keep_reading) for _ in range(3)]
        try:
            with path.open("rb"):
                slow = pool.submit(write_record, path, {"step": 1})
                time.sleep(0.1)
            slow.result()
            for step in range(2, 40):
                write_record(path, {"step": step})
        finally:
            over.set()
    assert all(reader.result() == sorted(reader.result()) for reader in readers)
    assert read_record(path) == {"step": 39}


def test_each_kind_of_record_has_its_own_version(tmp_path):
    write_record(tmp_path / "record.json", {"step": 1}, version=3)
    assert read_record(tmp_path / "record.json", version=4) == {"step": 1}
    with pytest.raises(FlowvizError, match="format 3, from a newer"):
        read_record(tmp_path / "record.json", version=2)


def test_removal_lets_go_of_the_file_whatever_its_other_datasets_hold(workspace):
    good = fcs_bytes([[1, 2], [3, 5]], ["A", "B"], chained=True)
    sample_id = add(workspace, good + fcs_bytes([[1, 2]], ["A", "B"], keywords={"$DATATYPE": "?"}))
    sample = workspace.sample(sample_id)
    project(sample, default_plane(sample))
    held = weakref.ref(sample)
    del sample
    workspace.remove(sample_id)
    assert held() is None
    assert list((workspace.folder / "samples").iterdir()) == []


def test_a_file_that_is_in_use_is_removed_later(workspace, monkeypatch):
    def in_use(*_, **__):
        raise PermissionError

    sample_id = add(workspace, tube())
    with monkeypatch.context() as like_windows:
        like_windows.setattr(Path, "unlink", in_use)
        workspace.remove(sample_id)
    assert (workspace.stored_ids(), workspace.has(sample_id)) == ([], False)
    workspace.clear_leftovers()
    assert list((workspace.folder / "samples").iterdir()) == []


def test_open_tables_are_bounded_in_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(
        opened, "_OVERHEAD", opened.BUDGET // 2 - 100_000 * opened._IN_MEMORY
    )  # leaves 200 kB for two
    workspace = Workspace(tmp_path / "one")
    for rows, both_stay in [(1_000, True), (10_000, False)]:
        table = b"x,y\n" + b"1,2\n3,5\n" * (rows // 2)
        first = add(workspace, table, "a.csv")
        held = weakref.ref(workspace.sample(first))
        project(held(), default_plane(held()))
        add(workspace, table, "b.csv")
        assert (held() is not None) == both_stay
        assert workspace.sample(first).n_events == rows


def test_a_late_save_does_not_undo_a_later_one(workspace):
    workspace.visit()
    workspace.views.save("a" * 16, 2, {"step": "later"})
    workspace.views.save("a" * 16, 1, {"step": "earlier"})
    assert workspace.views.latest().state == {"step": "later"}


def test_a_newer_format_is_refused_and_left_alone(workspace):
    workspace.visit()
    record = workspace.folder / "workspace.json"
    record.write_text('{"version": 2}')
    with pytest.raises(FlowvizError, match="format 2, from a newer flowviz"):
        add(workspace, tube())
    assert record.read_text() == '{"version": 2}'


def test_only_an_expiry_deletes_and_it_counts_from_when_it_was_set(tmp_path, monkeypatch):
    data, now = DataDir(tmp_path), time.time()
    data.prepare()
    idle, busy, own = (Workspace(data.workspaces / name) for name in ("idle", "busy", "local"))
    for workspace in (idle, busy, own):
        add(workspace, tube())
        os.utime(workspace.folder / "workspace.json", (now - 1000 * DAY,) * 2)

    def left_on(day, expire_days):
        monkeypatch.setattr(time, "time", lambda: now + day * DAY)
        tidy(data, Config(password=PASSWORD, expire_days=expire_days))
        return sorted(path.name for path in data.workspaces.iterdir())

    assert left_on(-40, 0) == left_on(-31, 30) == left_on(-2, 30) == ["busy", "idle", "local"]
    busy.visit()
    assert left_on(0, 30) == ["busy", "local"]
    assert len(busy.stored_ids()) == 1
