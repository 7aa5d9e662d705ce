"""FlowKit, an independent program, unmixes with the spectra that we find."""

import numpy as np
import pytest

import flowviz
from tests.cytometry.controls.test_spillover import spectral_panel

flowkit = pytest.importorskip("flowkit", reason="FlowKit is not installed: pip install flowkit")


@pytest.mark.parametrize("weighted", [False, True])
def test_flowkit_gives_the_same_dyes(weighted):
    controls, mixed, _, _ = spectral_panel()
    matrix = flowviz.compute_spillover(controls, weighted=weighted).matrix
    # FlowKit puts each dye in place of a detector of its own, and wants those detectors first.
    own = [int(at) for at in np.argmax(matrix.rows, axis=1)]
    order = own + [at for at in range(len(matrix.detectors)) if at not in own]
    names = [matrix.detectors[at] for at in order]
    rows = np.array(matrix.without_weights().rows)[:, order]
    theirs = flowkit.SpectralMatrix(rows, names, true_detectors=names[: len(own)])
    sample = flowkit.Sample(mixed.columns(names), channel_labels=names, sample_id="mixed")
    expected = theirs.apply(sample)[:, : len(own)]
    assert flowviz.compensate(mixed, matrix).columns(matrix.dyes) == pytest.approx(expected, abs=0.05)
