"""A simulated sample, and gates of every kind on it."""

import numpy as np

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.gates import (
    ArcsinhTransform,
    Boolean,
    Dimension,
    Ellipsoid,
    FasinhTransform,
    Gate,
    GateSet,
    HyperlogTransform,
    LinearTransform,
    LogicleTransform,
    LogTransform,
    Operand,
    Polygon,
    Quadrant,
    Quadrants,
    Ratio,
    Rectangle,
    Rings,
    Untransformed,
)
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample

NAMES = ["FSC-A", "FITC-A", "PE-A", "APC-A"]
SPILL = [[1, 0.2, 0.01], [0.05, 1, 0.1], [0, 0.02, 1]]
OWN_MATRIX = NamedMatrix(("PE-A", "FITC-A"), ((1.0, 0.1), (0.3, 1.0)))
TRANSFORMS = [
    Untransformed(),
    LinearTransform(10_000, 500),
    LogTransform(),
    LogTransform(10_000, 5),
    ArcsinhTransform(150 / 7),
    FasinhTransform(10_000, 4, 1),
    LogicleTransform(262_144, 0.8, 4.5, 0.25),
    HyperlogTransform(10_000, 1, 4.5, 0.5),
]


def simulated(n_events=30_000, seed=0):
    """Four channels, each with a negative and a positive population, and some exact zeros."""
    rng = np.random.default_rng(seed)
    shape = (n_events, len(NAMES))
    events = rng.normal(20, 80, shape) + (rng.random(shape) < 0.6) * rng.lognormal(7, 1.2, shape)
    events[rng.random(shape) < 0.02] = 0
    spillover = Spillover([1, 2, 3], SPILL)
    return Sample.from_array(events.astype(np.float32), NAMES, spillover=spillover, simulated=True)


def points(array):
    return tuple(map(tuple, np.asarray(array, float).tolist()))


def circle(centre, radius, count=40):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.transpose([np.cos(angles), np.sin(angles)]) * np.reshape(radius, (-1, 1)) + centre


def cross(key, x, y, at, parent=None):
    quadrants = tuple(
        Quadrant(f"{key}_{i}{j}", f"{'−+'[i]}/{'−+'[j]}", (i, j)) for i in (0, 1) for j in (0, 1)
    )
    return Gate(key, "Cross", parent, Quadrants((x, y), ((at[0],), (at[1],)), quadrants))


def every_kind(transform=TRANSFORMS[6], compensation="file", clamped=False, ends=(10, 3000)):
    """Gates in a square plot between two `ends`, many of them on or over its edges."""
    low, high = transform.forward(ends).tolist()
    clamp = (low, high) if clamped else (None, None)
    x, y = (Dimension(name, compensation, transform, clamp) for name in NAMES[1:3])

    def at(shares):
        return np.where(np.equal(shares, 1), high, low + np.multiply(shares, high - low))

    size, middle = high - low, float(at(0.45))
    rings = [circle((0.6, 0.6), 0.5), circle((0.6, 0.6), 0.3), circle((0.6, 0.6), 0.1), circle((0, 0), 0.2)]
    shapes = {
        "box": Rectangle((x, y), points(at([(0.2, 0.9), (0.1, 0.7)]))),
        "edge_box": Rectangle((x, y), points(at([(0, 0.5), (0.3, 1.2)]))),
        "below": Rectangle((x,), ((None, middle),)),
        "anywhere": Rectangle((y,), ((None, None),)),
        "triangle": Polygon((x, y), points(at([(0.1, 0.1), (0.9, 0.2), (0.5, 0.9)]))),
        "corner": Polygon((x, y), points(at([(-0.1, -0.2), (0.7, -0.05), (0.4, 0.5), (-0.2, 0.6)]))),
        "flush": Polygon((x, y), points(at([(0, 0.3), (1, 0.1), (1, 1), (0, 1)]))),
        "contour": Rings((x, y), tuple(points(at(ring)) for ring in rings)),
        "ellipse": Ellipsoid.ellipse(x, y, (middle, middle), (0.4 * size, 0.2 * size), 0.5),
        "edge_ellipse": Ellipsoid.ellipse(x, y, (low, middle), (0.7 * size, 0.3 * size), 1.1),
        "ratio": Rectangle((Dimension(Ratio("FSC-A", "APC-A", 2, 1, -3.5), "none"),), ((0.5, 4.0),)),
        "either": Boolean("or", (Operand("corner"), Operand("cross_11", complement=True))),
        "neither": Boolean("not", (Operand("either"),)),
    }
    return GateSet(
        (
            *(Gate(key, key.title(), None, shape) for key, shape in shapes.items()),
            cross("cross", x, y, (middle, middle)),
            cross("edge_cross", x, y, (low, high), parent="flush"),
            Gate("child", "Child", "cross_00", shapes["contour"]),
            Gate("both", "Both", "below", Boolean("and", (Operand("child"), Operand("corner")))),
        )
    )


def awkwardly_named():
    """A chain of ranges, with ids and names that XML or other programs would trip on."""
    texts = [
        "CD3+ / CD4−",
        "root",
        "1st",
        "..",
        "<a b='&\"'>]]>",
        " ",
        "a\x00\r\n\ud800",
        "細胞 🧬",
        "gate.1",
    ]
    ranges = (Rectangle((Dimension("FSC-A"),), ((10.0 * n, None),)) for n in range(len(texts)))
    return GateSet(tuple(map(Gate, texts, texts[::-1], [None, *texts], ranges)))
