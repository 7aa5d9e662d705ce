import numpy as np

import flowviz
from flowviz.analysis.comparison import Tube, locked
from flowviz.analysis.projection import project
from flowviz.figures.panels import overlaid
from tests.samples import sample_of, view_of, write_t_cells


def test_locked_axes_are_the_same_for_all_and_wide_enough_for_each():
    rng = np.random.default_rng(0)
    dim, bright = (
        sample_of(A=rng.normal(0, 30, 3000) + rng.lognormal(m, 0.4, 3000), B=rng.normal(0, 99, 3000))
        for m in (3, 11)
    )
    tubes = [Tube(dim), Tube(bright)]
    plane = locked(view_of(dim).plane, dim, tubes)
    first, second = (project(tube.sample, tube.on(plane)) for tube in tubes)
    assert [(a.scale, a.bounds) for a in first.axes] == [(a.scale, a.bounds) for a in second.axes]
    assert sum(pile.count for pile in first.piles + second.piles) < 10


def test_an_overlay_does_not_give_one_tubes_marker_to_another(tmp_path):
    one = flowviz.read(write_t_cells(tmp_path / "one.fcs"))
    other = flowviz.read(write_t_cells(tmp_path / "other.fcs", labels=["", "", "CD19", "CD8"]))
    tubes, view = [Tube(one), Tube(other)], view_of(one)
    figure, x, _, notes = overlaid(tubes, view.but(plane=locked(view.plane, one, tubes)))
    assert (figure.x.title, figure.y.title, x[1].axis.title) == ("FITC-A", "CD8 PE-A", "FITC-A")
    assert "The samples label one channel differently: CD4 FITC-A, CD19 FITC-A." in notes
    assert [len(overlay.contours) for overlay in figure.overlays] == [10, 10]
    assert figure.caption.endswith("1 in 2 drawn")
