import numpy as np
import pytest
from flowviz.web.live import Request
from flowviz.web.pages.modes.searches import fetch_mode_on_show, job_for, search_of

from flowviz.analysis import cache, modes
from flowviz.analysis.mode_records import record_findings
from flowviz.analysis.projection import project
from flowviz.analysis.settings import AxisSettings, Selection
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.web.pages.modes.marks import mode_marks
from flowviz.web.pages.modes.progress import follow_search
from flowviz.web.pages.modes.results import choose_mode
from flowviz.web.workspace import Workspace
from tests.samples import view_of, write_t_cells


def add(workspace, path, **options):
    with write_t_cells(path, **options).open("rb") as file:
        return workspace.add(path.name, file)[0][0].id


@pytest.fixture
def searched(tmp_path, monkeypatch):
    """Makes requests about a tube that another process has searched. A search here fails the test."""
    workspace = Workspace(tmp_path / "workspace")
    tube = add(workspace, tmp_path / "tube.fcs")
    view = view_of(workspace.sample(tube))

    def request(sample=tube, argument=None, **plane):
        shown = view.but(plane=view.plane.but(**plane)).model_dump(mode="json")
        return Request(
            workspace, {"sample": {"id": sample}, "view": shown, "modes": {"found": "x"}}, argument
        )

    job = job_for(request(), search := search_of(request()))
    job.folder.mkdir()
    (job.folder / f"{job.key}.result").write_bytes(record_findings(lambda: request().sample, search, abs))
    monkeypatch.setattr(modes, "search_modes", lambda *_: pytest.fail("It searched again."))
    return request


def marks(request):
    return mode_marks(request, project(request.sample, request.view.plane))


def values_at(request):
    x, y = project(request.sample, request.view.plane).axes
    return np.array([(x.scale.inverse(mark.x), y.scale.inverse(mark.y)) for mark in marks(request)])


def test_modes_are_marked_where_their_cells_are_on_any_pair_and_scale(searched):
    bright, size = np.exp(9.2), np.exp(11.3)
    np.testing.assert_allclose(values_at(searched()), [(bright, 0), (0, bright), (0, 0)], rtol=0.1, atol=40)
    other = searched(x=AxisSettings(channel="FSC-A"), y=AxisSettings(channel="CD8", scale="arcsinh"))
    np.testing.assert_allclose(values_at(other), [(size, 0), (size, bright), (size, 0)], rtol=0.1, atol=40)


def test_a_zoom_drops_marks_but_the_end_of_an_axis_holds_them(searched):
    assert [mark.label for mark in marks(searched(zoom=((0, 0.4), (0.4, 1))))] == ["2"]
    cut_short = searched(x=AxisSettings(channel="CD4", scale="linear", low=-500, high=1000))
    assert marks(cut_short)[0].x == 1000


def test_results_of_another_sample_population_or_compensation_mark_nothing(searched, tmp_path):
    gate = Gate("g", "Large", None, Rectangle((Dimension("FSC-A"),), ((8e4, 1e9),)))
    gates = GateSet((gate,))
    assert len(marks(searched(selection=Selection(gates=gates)))) == 3
    assert marks(searched(selection=Selection(gates=gates, population="g"))) == ()
    assert marks(searched(compensated=False)) == ()
    assert marks(searched(add(searched().workspace, tmp_path / "other.fcs", seed=1))) == ()
    assert len(list(searched().workspace.folder.glob("jobs/*"))) == 1


def test_a_mistyped_option_is_told_on_the_modes_page_and_spares_the_maps(searched):
    request = searched()
    request.state["modes"]["options"] = {"bins": 2.5}
    assert marks(request) == ()
    assert "“bins” is not usable" in follow_search(request).html["modes-status"][0].children


def test_a_process_that_never_searched_shows_a_chosen_mode_from_the_record(searched):
    request = searched(mode=choose_mode(searched(argument=1)).state["view.plane.mode"])
    cache.forget(request.sample)
    fetch_mode_on_show(request)
    assert project(request.sample, request.view.plane).n_events == pytest.approx(1800, abs=100)
    assert [mark.label for mark in marks(request)] == ["2"]
