import numpy as np
import pytest

from flowviz.cytometry.gates import (
    Dimension,
    Ellipsoid,
    FasinhTransform,
    Gate,
    GateSet,
    HyperlogTransform,
    LinearTransform,
    LogTransform,
    Polygon,
    Rectangle,
    transform_of,
)
from flowviz.cytometry.gates.polygons import inside_rings
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Arcsinh, Linear, Log, Logicle
from tests.cytometry.gates.examples import TRANSFORMS, circle, every_kind, points, simulated

ODD = [np.nan, np.inf, -np.inf, 1e300, -1e300, 0.0]


def held(shape, events):
    return GateSet((Gate("a", "", None, shape),)).masks(Sample.from_array(events))["a"]


def ray_casting(rings, x, y):
    odd = np.zeros(len(x), bool)
    with np.errstate(all="ignore"):
        for ring in map(np.array, rings):
            for (x0, y0), (x1, y1) in zip(ring, np.roll(ring, 1, axis=0), strict=True):
                odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return odd


@pytest.mark.parametrize("scale", [Linear(), Log(), Arcsinh(150 / 7), Logicle(1e4, 0.9, 4, 0.3)], ids=repr)
def test_coordinates_are_exactly_the_scales_positions(scale):
    values = simulated().values(1)
    np.testing.assert_array_equal(transform_of(scale).forward(values), scale.forward(values))


@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
def test_inverse_undoes_forward(transform):
    values = np.geomspace(1e-2, 1e7, 200)
    if not isinstance(transform, LogTransform):
        values = np.concatenate([-values, values])
    np.testing.assert_allclose(transform.inverse(transform.forward(values)), values, rtol=1e-9)


@pytest.mark.parametrize(
    ("transform", "value", "position"),
    [
        (LinearTransform(1000, 100), -100, 0),
        (LogTransform(1000, 4), 0.1, 0),
        (FasinhTransform(1000, 4, 1), 0, 0.2),
        (HyperlogTransform(1000, 1, 4, 1), 0, 0.4),
    ],
)
def test_the_standards_fixed_points(transform, value, position):
    np.testing.assert_allclose(transform.forward([value, 1000]), [position, 1], atol=1e-14)


@pytest.mark.parametrize("clamped", [False, True])
@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
def test_ranges_agree_with_transforming_every_event(transform, clamped):
    values = np.append(simulated(2000).values(1), ODD)
    dimension = Dimension(
        0, "none", transform, tuple(transform.forward([5, 900])) if clamped else (None, None)
    )
    placed = dimension.place(values)
    on_events = np.append(placed[:40], placed[-3:])  # where rounding decides
    for low, high in np.sort(np.random.default_rng(0).choice(on_events, (40, 2))).tolist():
        for limits, expected in {
            (low, high): (placed >= low) & (placed < high),
            (None, high): placed < high,
            (low, None): placed >= low,
        }.items():
            np.testing.assert_array_equal(held(Rectangle((dimension,), (limits,)), values), expected)


@pytest.mark.parametrize("count", [300, 40_000])
@pytest.mark.parametrize("seed", range(6))
def test_rings_agree_with_ray_casting(seed, count):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(0, 1.5, (2, count)) * [[1], [1e4]]
    x[:6], y[6:12] = ODD, ODD
    rings = [rng.normal(0, 1, (7, 2)), circle((0, 0), rng.uniform(0.5, 2, 150), 150)][: 1 + seed % 2]
    rings = [points(ring * [1, 1e4]) for ring in rings]
    np.testing.assert_array_equal(inside_rings(rings, x, y), ray_casting(rings, x, y))


def test_polygons_that_share_an_edge_share_no_event():
    x, y = np.random.default_rng(0).integers(-1, 10, (2, 30_000)).astype(float)
    halves = [inside_rings([((0, 0), corner, (8, 8))], x, y) for corner in ((8, 0), (0, 8))]
    np.testing.assert_array_equal(np.sum(halves, axis=0), (x >= 0) & (x < 8) & (y >= 0) & (y < 8))
    assert not inside_rings([((1, 0), (1, 5), (1, 8))], x, y).any()


@pytest.mark.parametrize("count", [100, 30_000])
def test_a_polygon_drawn_along_the_edges_holds_the_piles(count):
    dimensions = Dimension(0, clamp=(0, 1)), Dimension(1, clamp=(0, 1))
    events = np.random.default_rng(0).normal(0.5, 2, (count, 2))
    assert held(Polygon(dimensions, ((0, 0), (1, 0), (1, 1), (0, 1))), events).all()


def test_an_ellipse_agrees_with_turning_the_events():
    events = np.random.default_rng(0).normal(0, 3, (50_000, 2))
    turned = ((events[:, 0] - 1) + 1j * (events[:, 1] + 2)) * np.exp(-0.6j)
    ellipse = Ellipsoid.ellipse(Dimension(0), Dimension(1), (1, -2), (4, 1.5), 0.6)
    np.testing.assert_array_equal(held(ellipse, events), np.hypot(turned.real / 4, turned.imag / 1.5) <= 1)


@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
def test_missing_values_are_in_no_shape(transform):
    events = np.tile(np.array(ODD)[:, None], (1, 4))
    masks = every_kind(transform, clamped=True).masks(
        Sample.from_array(events, ["FSC-A", "FITC-A", "PE-A", "APC-A"])
    )
    assert [key for key, mask in masks.items() if mask[0]] == ["either"]  # it takes a complement
    assert masks["anywhere"][1:].all()
