"""Gates that Gating-ML cannot say as they are: on bins, on the biexponential, or turned inside out."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from flowviz.cytometry.gates import Bins, Dimension, Ellipsoid, Gate, GateSet, Polygon, Rectangle
from flowviz.cytometry.gates.bins import held_bins
from flowviz.cytometry.scales import Biexponential
from flowviz.io.gatingml import read_gates, write_gates
from tests.samples import sample_of

X = Dimension("a", "none", Biexponential(width_basis=-100), (0.0, 1.0))
Y = Dimension("b", "none", clamp=(0.0, 1024.0))
BINS = Bins(0.0, 1 / 256, 257), Bins(-2.0, 4.0, 256)


def within_or_on(x, y, corners):
    odd = False
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        between = min(x0, x1) <= x <= max(x0, x1) and min(y0, y1) <= y <= max(y0, y1)
        if between and (x1 - x0) * (y - y0) == (y1 - y0) * (x - x0):
            return True
        odd ^= (y0 > y) != (y1 > y) and x < x0 + Fraction((x1 - x0) * (y - y0), y1 - y0)
    return odd


@pytest.mark.parametrize("seed", range(20))
def test_the_held_bins_are_those_within_or_on_the_polygon(seed):
    corners = [tuple(each) for each in np.random.default_rng(seed).integers(-5, 20, (6, 2)).tolist()]
    held = held_bins(tuple(corners), (Bins(-0.5, 1, 14), Bins(-0.5, 1, 16)))
    assert held.tolist() == [[within_or_on(x, y, corners) for y in range(16)] for x in range(14)]


@pytest.mark.parametrize("seed", range(4))
def test_other_programs_count_the_same_events_and_we_read_back_the_same_gates(seed):
    rng = np.random.default_rng(seed)
    sample = sample_of(
        a=X.transform.inverse(rng.uniform(-0.2, 1.2, 20_000)), b=rng.integers(-99, 1200, 20_000)
    )
    vertices = tuple(map(tuple, (rng.uniform(-0.2, 1.2, (6, 2)) * [1, 1024]).tolist()))
    shapes = [
        Polygon((X, Y), vertices, bins=BINS),
        Polygon((X, Y), vertices),
        Polygon((replace(X, clamp=(None, None)), Y), vertices),
        Ellipsoid((X, Y), (0.2, 900.0), ((0.1, 20.0), (20.0, 90_000.0))),
        Rectangle((X, Y), ((0.0, 0.4), (300.0, None))),
    ]
    gates = GateSet(
        tuple(
            Gate(f"g{n}-{out}", "G", None, each, out)
            for n, each in enumerate(shapes)
            for out in (False, True)
        )
    )
    content = write_gates(gates)
    assert read_gates(content) == gates
    theirs = read_gates(re.sub(rb"<flowviz:note>.*?</flowviz:note>", b"", content)).masks(sample)
    for key, mask in gates.masks(sample).items():
        assert 0 < mask.sum() < len(mask)
        assert (mask == theirs[key]).all(), key
