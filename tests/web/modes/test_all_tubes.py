import csv
import time

import pytest

from flowviz import FlowvizError
from flowviz.web.pages.modes import naming, pooled, progress, results
from flowviz.web.pages.modes.state import POOLING, SEARCHING, pooled_search, summary_on_show
from flowviz.web.panels.gate_numbers import show_numbers
from flowviz.web.panels.gating_path import edit_gate
from flowviz.web.wiring.actions import Typed
from tests.samples import write_t_cells


def finish(visit):
    deadline = time.monotonic() + 120
    while summary_on_show(visit.tab) is None:
        visit.change(visit.paint(progress.follow_search).changes)
        assert visit.tab.read(SEARCHING).job or summary_on_show(visit.tab)
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return summary_on_show(visit.tab)


def name(visit, number, text):
    which = naming.WhichMode(digest=summary_on_show(visit.tab).digest, number=number)
    visit.run(naming.name_a_mode, Typed(about=which, value=text))


def test_all_tubes_are_searched_named_merged_and_kept(visit, tmp_path):
    visit.upload(*(write_t_cells(tmp_path / f"tube {n}.fcs", 1500, n) for n in range(3)))
    visit.change(POOLING.set(tubes="all"))
    job = pooled_search(visit.tab).job
    visit.change(SEARCHING.set(stopped=job.key))
    assert visit.texts(progress.follow_search, progress.Id.MODES_STATUS) == ["Cancelled.", "Find modes"]
    visit.run(progress.find_modes)
    finish(visit)
    counts = list(pooled_search(visit.tab).found.counts.values())
    with pytest.raises(FlowvizError, match="Name at least one"):
        visit.run(naming.keep_modes)
    for number, text in enumerate(["CD4 T", "Rest", " Rest"], 1):
        name(visit, number, text)
    visit.run(naming.keep_modes)
    visit.tab.experiment.annotate(b"name,Dose\ntube 0.fcs,10\ntube 1.fcs,10\ntube 2.fcs,2\n")
    visit.change(visit.tab.open_sample(visit.tab.document.samples[2].id) | POOLING.set(by=["Dose"]))
    assert pooled_search(visit.tab).job == job

    rest = [(each[1] + each[2]) / 15 for each in counts]
    shares = visit.texts(pooled.list_pooled_shares, pooled.Id.POOLED_SHARES)
    assert shares[:7] == ["Dose", "Tubes", "CD4 T", "1", "Rest", "2", "3"]
    assert [shares[n] for n in (7, 8, 11, 12)] == ["2", "1", "10", "2"]
    assert [float(shares[n]) for n in (10, 14)] == pytest.approx([rest[2], sum(rest[:2]) / 2], abs=0.051)
    saved = b"".join(visit.run(results.download_modes).chunks).decode("utf-8-sig")
    assert [int(row["Events"]) for row in csv.DictReader(saved.splitlines())] == [*sum(counts, ())]

    visit.upload(write_t_cells(tmp_path / "tube 9.fcs", 1500, 0))  # the events of the first
    key = visit.tab.document.gates.populations[0].id
    assert [tube.count(key).events for tube in visit.tab.experiment.tubes()] == [
        each[0] for each in (*counts, counts[0])
    ]
    assert pooled_search(visit.tab).job != job
    visit.run(edit_gate, key)
    with pytest.raises(FlowvizError, match="no outline"):
        visit.paint(show_numbers)


def test_one_tubes_modes_are_kept_the_same_way(page, tmp_path):
    page.upload(write_t_cells(tmp_path / "tube.fcs", 2000))
    page.go_to("modes")
    page.until(lambda: page.texts("#mode-table tbody tr"))
    events = page.texts("#mode-table td:nth-child(3)")[0]
    page.click("#show-mode-naming")
    page.type("#mode-name-1", "<b>Helpers")
    page.click("#keep-modes")
    page.go_to("maps")
    assert "<b>Helpers" in page.text("#population-modes1_1")
    assert events in page.text("#population-modes1_1")
