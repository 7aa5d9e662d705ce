import numpy as np
import pytest

from flowviz.analysis import cache, modes
from flowviz.analysis.gate_sketches import Sketch
from flowviz.analysis.mode_records import record_findings
from flowviz.analysis.projection import project
from flowviz.web.pages.modes.marks import mode_marks
from flowviz.web.pages.modes.on_show import name_mode
from flowviz.web.pages.modes.progress import follow_search
from flowviz.web.pages.modes.results import choose_mode
from flowviz.web.panels.axes import change_axis
from flowviz.web.panels.compensation import switch_compensation
from flowviz.web.panels.gates import draw_gate
from flowviz.web.panels.undo import undo
from flowviz.web.sections import FOCUS, MODES
from flowviz.web.view import panel_key
from flowviz.web.wiring.actions import Typed
from tests.samples import write_t_cells


@pytest.fixture
def searched(visit, tmp_path, monkeypatch):
    """On a tube that another process has searched. A search here fails the test."""
    visit.upload(write_t_cells(tmp_path / "tube.fcs"))
    search = visit.tab.search
    job = search.job()
    job.folder.mkdir()
    (job.folder / f"{job.key}.result").write_bytes(
        record_findings(lambda: search.sample, search.settings, abs)
    )
    monkeypatch.setattr(modes, "search_modes", lambda *_: pytest.fail("It searched again."))
    return visit


def marks(visit):
    tab = visit.tab
    return mode_marks(tab, project(tab.sample, tab.plane))


def values_at(visit):
    x, y = project(visit.tab.sample, visit.tab.plane).axes
    return np.array([(x.scale.inverse(mark.x), y.scale.inverse(mark.y)) for mark in marks(visit)])


def set_axes(visit, **values):
    for control, value in values.items():
        visit.run(change_axis, Typed(about=control.replace("_", "-"), value=value))


def test_modes_are_marked_where_their_cells_are_on_any_pair_and_scale(searched):
    bright, size = np.exp(9.2), np.exp(11.3)
    np.testing.assert_allclose(values_at(searched), [(bright, 0), (0, bright), (0, 0)], rtol=0.1, atol=40)
    set_axes(searched, x_channel="FSC-A", y_scale="arcsinh")
    np.testing.assert_allclose(values_at(searched), [(size, 0), (size, bright), (size, 0)], rtol=0.1, atol=40)


def test_a_zoom_drops_marks_but_the_end_of_an_axis_holds_them(searched):
    searched.change(FOCUS.set(zoom=((0, 0.4), (0.4, 1))))
    assert [mark.label for mark in marks(searched)] == ["2"]
    set_axes(searched, x_scale="linear", x_low=-500, x_high=1000)
    assert marks(searched)[0].x == 1000


def test_results_of_another_sample_population_or_compensation_mark_nothing(searched, tmp_path):
    searched.run(draw_gate, Sketch(tool="range", points=((0.5, 0), (0.9, 0))))
    assert len(marks(searched)) == 3
    searched.change(FOCUS.set(population=searched.tab.document.gates.gates[0].id))
    assert marks(searched) == ()
    searched.change(FOCUS.set(population=None))
    searched.run(switch_compensation, Typed(about="", value=False))
    assert marks(searched) == ()
    searched.run(undo)
    assert len(marks(searched)) == 3
    searched.upload(write_t_cells(tmp_path / "other.fcs", seed=1))
    assert marks(searched) == ()
    assert len(list(searched.tab.workspace.folder.glob("jobs/*"))) == 1


def test_an_unusable_option_is_told_on_the_modes_page_and_spares_the_maps(searched):
    searched.change(MODES["channels"][panel_key(searched.tab.sample)].set(["CD99"]))
    assert marks(searched) == ()
    assert "CD99" in searched.texts(follow_search, "modes-status")[0]


def test_a_chosen_mode_is_shown_from_the_record_and_lapses_with_its_search(searched):
    searched.run(choose_mode, 1)
    cache.forget(searched.tab.sample)
    assert project(searched.tab.sample, searched.tab.plane).n_events == pytest.approx(1800, abs=100)
    assert [mark.label for mark in marks(searched)] == ["2"]
    searched.change(MODES["options"]["bins"].set(5))
    assert project(searched.tab.sample, searched.tab.plane).n_events == 6000
    searched.change(searched.paint(name_mode).changes)
    assert searched.tab.focus.mode is None
