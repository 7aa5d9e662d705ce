"""Every public reference file gives what its manifest says."""

import json

import numpy as np
import pytest

from flowviz.errors import FlowvizError
from flowviz.io import read
from tests.reference import DATA, manifest, needs_reference_data

pytestmark = needs_reference_data

CAUSES = ("truncated", "histograms", "empty", "ASCII", "not an FCS file")


def files(expect):
    return [
        pytest.param(DATA / folder / name, truth, id=name)
        for folder in ("instruments", "quirks")
        for name, truth in manifest(folder).items()
        if truth["expect"] == expect
    ]


@pytest.mark.parametrize(("path", "truth"), files("open"))
def test_names_labels_and_scale_values(path, truth):
    sample = read(path)
    assert sample.n_events == truth["events"]
    assert [channel.name for channel in sample.channels] == truth["channels"]
    assert [channel.label for channel in sample.channels] == truth["labels"]
    if "time_channels" in truth:
        assert {c.name for c in sample.channels if c.is_time} == set(truth["time_channels"])
    for channel in sample.channels if sample.n_events else ():
        values = sample.values(channel.index, compensated=False)
        values = values[np.isfinite(values)]
        assert np.median(values) == pytest.approx(truth["median"][channel.index], rel=1e-6)
        assert values.mean() == pytest.approx(truth["mean"][channel.index], rel=1e-6)


@pytest.mark.parametrize(("path", "truth"), files("open"))
def test_a_matrix_is_used_or_explained(path, truth):
    sample = read(path)
    is_identity = (truth.get("spillover_detail") or {}).get("identity", False)
    usable = truth["spillover"] and not is_identity and "mismatch" not in path.name
    assert (sample.spillover is not None) == usable
    assert bool(sample.compensation_note) != usable


@pytest.mark.parametrize(("path", "truth"), files("refuse"))
def test_refusals_name_the_cause(path, truth):
    with pytest.raises(FlowvizError) as refusal:
        read(path, name="tube")
    assert next(cause for cause in CAUSES if cause in truth["cause"]) in str(refusal.value)


def test_compensation_agrees_with_flowkit():
    truth = json.loads((DATA / "workflow.json").read_text(encoding="utf-8"))
    sample = read(DATA / truth["file"])
    quadrant = truth["quadrant"]
    pair = sample.columns([quadrant["x_CD4"], quadrant["y_CD8"]])
    np.testing.assert_allclose(pair[0], truth["first_event_xy"]["compensated"], rtol=1e-12)
    inside = np.ones(sample.n_events, dtype=bool)
    for gate in truth["gates"]:
        for side in gate["dims"]:
            values = sample.values(side["channel"])
            inside &= values >= side.get("min_compensated", side["min"])
            inside &= values < side.get("max_compensated", side["max"])
        assert inside.sum() == gate["count"]
    cd4, cd8 = (pair[inside] >= quadrant["divider_compensated"]).T
    assert (cd4 & ~cd8).sum() == quadrant["counts"]["CD4+CD8-"]["count"]
    assert (~cd4 & cd8).sum() == quadrant["counts"]["CD4-CD8+"]["count"]
