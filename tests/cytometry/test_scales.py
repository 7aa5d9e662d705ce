import json
import math

import numpy as np
import pytest
from scipy.optimize import brentq

import flowviz
from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.scales import (
    Arcsinh,
    Linear,
    Log,
    Logicle,
    logicle_width,
    negative_reach,
    quick_forward,
)
from tests.reference import DATA, needs_reference_data


def logicle_by_root_finding(value, top, width, decades, extra):
    """Gating-ML 2.0's definition, solved for one value."""
    w, x2, b = width / (decades + extra), extra / (decades + extra), (decades + extra) * math.log(10)
    x1, x0 = x2 + w, x2 + 2 * w
    d = brentq(lambda d: 2 * math.log(d / b) + w * (d + b), 1e-12, b, xtol=1e-15)
    c = math.exp(x0 * (b + d))
    f = math.exp(b * x1) - c * math.exp(-d * x1)
    a = top / (math.exp(b) - c * math.exp(-d) - f)
    y = brentq(
        lambda y: a * (math.exp(b * y) - c * math.exp(-d * y) - f) - abs(value), x1 - 1e-9, 3, xtol=1e-15
    )
    return y if value >= 0 else 2 * x1 - y


@pytest.mark.parametrize("seed", range(12))
def test_the_logicle_table_matches_the_definition(seed):
    rng = np.random.default_rng(seed)
    decades = rng.uniform(3, 8)
    parameters = (10 ** rng.uniform(2, 9), rng.uniform(0, decades / 2), decades, rng.choice([0, 0.5]))
    values = parameters[0] * 10 ** rng.uniform(-9, 1, 60) * rng.choice([-1, 1], 60)
    expected = [logicle_by_root_finding(value, *parameters) for value in values]
    scale = Logicle(*parameters)
    assert scale.forward(values) == pytest.approx(expected, abs=1e-10)
    assert quick_forward(scale)(values.astype(np.float32)) == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize("scale", [Linear(), Log(), Arcsinh(5), Logicle(), Logicle(width=0)])
def test_scales_invert_and_keep_missing_values_missing(scale):
    values = np.geomspace(0.01, 1e6, 50)
    assert scale.inverse(scale.forward(values)) == pytest.approx(values, rel=1e-9)
    assert np.isnan(scale.forward([np.nan])).all()


@pytest.mark.parametrize("scale", [Linear(), Log(), Arcsinh(5), Logicle(), Logicle(width=0)])
def test_the_quick_path_matches_the_exact_one(scale):
    sizes = np.geomspace(1e-6, 1e12, 5000)
    values = np.concatenate([[0], sizes, -sizes]).astype(np.float32)
    assert quick_forward(scale)(values) == pytest.approx(scale.forward(values), abs=1e-5)
    with np.errstate(invalid="ignore"):
        assert np.isnan(quick_forward(scale)(np.array([np.nan, np.inf, -np.inf], np.float32))).all()


def test_the_automatic_width_is_kept_in_range_and_ignores_one_stray():
    assert logicle_width(0.01, 262144) == 0
    assert logicle_width(1e9, 262144) == 2.25
    assert negative_reach(np.append(np.arange(1000.0), -1e5)) is None


@needs_reference_data
def test_logicle_compensation_and_width_agree_with_the_reference_workflow():
    truth = json.loads((DATA / "workflow.json").read_text())
    sample, scale = flowviz.read(DATA / truth["file"]), Logicle(*truth["logicle"].values())
    check = truth["logicle_check"]
    assert scale.forward([float(value) for value in check]) == pytest.approx(list(check.values()), abs=1e-12)
    first = [sample.values(marker)[0] for marker in ("CD4", "CD8")]
    assert first == pytest.approx(truth["first_event_xy"]["compensated"], rel=1e-9)
    assert scale.forward(first) == pytest.approx(truth["first_event_xy"]["logicle"], abs=1e-9)
    for name, expected in truth["automatic_W"].items():
        axis = resolve_axis(sample, AxisSettings(channel=name), "file")
        assert axis.scale.width == pytest.approx(expected["W"], abs=1e-9)


@pytest.mark.parametrize(
    ("scale", "limits", "labels"),
    [
        (Linear(), (0, 262144), ["0", "50K", "100K", "150K", "200K", "250K"]),
        (Linear(), (-0.21, 0.5), ["−0.2", "0", "0.2", "0.4"]),
        (Log(), (1, 1e4), ["10⁰", "10¹", "10²", "10³", "10⁴"]),
        (Log(), (2000, 6000), ["2000", "3000", "4000", "5000", "6000"]),
        (Logicle(width=1), (-1500, 262144), ["−10³", "0", "10³", "10⁴", "10⁵"]),
        (Arcsinh(5), (-1, 1e4), ["0", "10¹", "10²", "10³", "10⁴"]),
    ],
)
def test_ticks_are_in_original_units(scale, limits, labels):
    low, high = scale.forward(limits)
    ticks = scale.ticks(low, high)
    assert [label for label in ticks.labels if label] == labels
    assert ticks.minor
    assert all(low - 1e-6 <= tick <= high + 1e-6 for tick in ticks.major + ticks.minor)
