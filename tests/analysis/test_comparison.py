import numpy as np
import pytest

import flowviz
from flowviz.analysis.comparison import locked
from flowviz.analysis.projection import project
from flowviz.analysis.settings import Analysis, FigureChoice
from flowviz.experiment import Tube
from flowviz.figures import panels
from flowviz.figures.overlay import overlaid
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.sheets import Subject, describe_sheet
from tests.samples import sample_of, view_of, write_t_cells


def test_locked_axes_are_the_same_for_all_and_wide_enough_for_each():
    rng = np.random.default_rng(0)
    dim, bright = (
        sample_of(A=rng.normal(0, 30, 3000) + rng.lognormal(m, 0.4, 3000), B=rng.normal(0, 99, 3000))
        for m in (3, 11)
    )
    tubes = [Tube(dim, "dim"), Tube(bright, "bright")]
    plane = locked(view_of(dim).plane, dim, tubes)
    first, second = (project(tube.sample, tube.on(plane)) for tube in tubes)
    assert [(a.scale, a.bounds) for a in first.axes] == [(a.scale, a.bounds) for a in second.axes]
    assert sum(pile.count for pile in first.piles + second.piles) < 10


def test_an_overlay_does_not_give_one_tubes_marker_to_another(tmp_path):
    one = flowviz.read(write_t_cells(tmp_path / "one.fcs"))
    other = flowviz.read(write_t_cells(tmp_path / "other.fcs", labels=["", "", "CD19", "CD8"]))
    tubes, view = [Tube(one, "one"), Tube(other, "other")], view_of(one)
    figure, x, _, notes = overlaid(tubes, view.but(plane=locked(view.plane, one, tubes)))
    assert (figure.x.title, figure.y.title, x[1].axis.title) == ("FITC-A", "CD8 PE-A", "FITC-A")
    assert "The samples label one channel differently: CD4 FITC-A, CD19 FITC-A." in notes
    assert [len(overlay.contours) for overlay in figure.overlays] == [10, 10]
    assert figure.caption == "10 % of cells between neighbouring lines"


def test_a_zoomed_overlay_tells_shares_of_the_cells_in_view(tmp_path):
    one, other = (flowviz.read(write_t_cells(tmp_path / f"{seed}.fcs", seed=seed)) for seed in (0, 1))
    tubes, view = [Tube(one, "one"), Tube(other, "other")], view_of(one)
    plane = locked(view.plane.but(zoom=((0.5, 1), (0, 0.5))), one, tubes)
    figure = overlaid(tubes, view.but(plane=plane))[0]
    assert [overlay.share_in_view for overlay in figure.overlays] == pytest.approx([0.5, 0.5], abs=0.03)
    assert all("in view" in trace["hovertemplate"] for trace in map_figure(figure)["data"])


def test_a_comparisons_legend_does_not_claim_one_tubes_compensation_for_all(tmp_path):
    one = flowviz.read(write_t_cells(tmp_path / "one.fcs"))
    raw = flowviz.read(write_t_cells(tmp_path / "raw.fcs", keywords={"$SPILLOVER": None}))
    analysis = Analysis(view=view_of(one), figure=FigureChoice(content="grid"))
    assert (
        "Compensated with the file’s" in describe_sheet(Subject(one, analysis, [Tube(one, "one")] * 2)).legend
    )
    assert (
        "Compensation differs"
        in describe_sheet(Subject(one, analysis, [Tube(one, "one"), Tube(raw, "raw")])).legend
    )


def test_a_grids_legend_is_written_without_making_its_maps(tmp_path, monkeypatch):
    one, made = flowviz.read(write_t_cells(tmp_path / "one.fcs")), []
    monkeypatch.setattr(panels, "tube_map", lambda tube, view, small: made.append(tube))
    analysis = Analysis(view=view_of(one), figure=FigureChoice(content="grid"))
    sheet = describe_sheet(Subject(one, analysis, [Tube(one, "one")] * 3))
    assert sheet.legend.startswith("All samples share")
    assert made == []
    assert len(list(sheet.panels)) == len(made) == 3
