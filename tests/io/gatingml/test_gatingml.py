import re
from dataclasses import replace

import numpy as np
import pytest

import flowviz.io
from flowviz.cytometry.gates import (
    Dimension,
    Ellipsoid,
    Gate,
    GateSet,
    LogTransform,
    Polygon,
    Ratio,
    Rectangle,
    Rings,
)
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Arcsinh, Linear
from flowviz.errors import FlowvizError
from flowviz.io.gatingml import read_gates, write_gates
from flowviz.io.gatingml.portable import portable
from flowviz.io.gatingml.vocabulary import MAX_BYTES, NAMESPACES
from tests.cytometry.gates.examples import (
    NAMES,
    OWN_MATRIX,
    TRANSFORMS,
    awkwardly_named,
    circle,
    cross,
    every_kind,
    points,
    simulated,
)
from tests.reference import DATA, needs_reference_data

SAMPLE = simulated()
AXIS = '<g:dimension g:compensation-ref="FCS" g:min="1"><d:fcs-dimension d:name="PE-A"/></g:dimension>'
RANGE = f'<g:RectangleGate g:id="a">{AXIS}</g:RectangleGate>'


def document(body):
    prefixes = " ".join(f'xmlns:{prefix[0]}="{uri}"' for prefix, uri in NAMESPACES.items())
    return f"<g:Gating-ML {prefixes}>{body}</g:Gating-ML>".encode()


def matrix(rows, dyes=("x", "y"), more=""):
    def names(texts):
        return "".join(f'<d:fcs-dimension d:name="{text}"/>' for text in texts)

    spectra = ["".join(f'<t:coefficient t:value="{value}"/>' for value in row) for row in rows]
    return (
        f'<t:spectrumMatrix t:id="m" {more}><t:fluorochromes>{names(dyes)}</t:fluorochromes>'
        f"<t:detectors>{names(OWN_MATRIX.detectors)}</t:detectors>"
        + "".join(f"<t:spectrum>{spectrum}</t:spectrum>" for spectrum in spectra)
        + "</t:spectrumMatrix>"
        + RANGE.replace("FCS", "m").replace("PE-A", "x")
    )


def check_without_notes(gates, sample=SAMPLE):
    """As another program sees the file."""
    plain = read_gates(re.sub(rb"<flowviz:note>.*?</flowviz:note>", b"", write_gates(gates))).masks(sample)
    for key, mask in gates.masks(sample).items():
        np.testing.assert_array_equal(plain[key], mask, err_msg=key)


@needs_reference_data
def test_all_fifty_compliance_gates_match_the_truth():
    folder = DATA / "gatingml"
    sample, masks = flowviz.io.read(folder / "data1.fcs"), {}
    for path in folder.glob("*.xml"):
        gates = read_gates(path)
        assert read_gates(write_gates(gates)) == gates
        masks |= gates.masks(sample)
    assert len(masks) == 50
    for key, mask in masks.items():
        np.testing.assert_array_equal(mask, np.loadtxt(folder / "truth" / f"Results_{key}.txt"), err_msg=key)


@pytest.mark.parametrize(("compensation", "clamped"), [("file", False), (OWN_MATRIX, True)])
@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
def test_gates_come_back_equal_and_count_alike_without_their_notes(transform, compensation, clamped):
    gates = every_kind(transform, compensation, clamped)
    assert read_gates(write_gates(gates)) == gates
    check_without_notes(gates)


@pytest.mark.parametrize("seed", range(10))
def test_random_shapes_over_the_edges_count_alike(seed):
    rng = np.random.default_rng(seed)
    clamps = [(0.0, 8.0), (None, 8.0), (0.0, None), (None, None)]
    x, y = Dimension(0, clamp=clamps[seed % 3]), Dimension(1, clamp=clamps[seed // 3])
    sample = Sample.from_array(rng.uniform(-4, 12, (4000, 2)))
    shapes = [Polygon((x, y), points(rng.integers(-2, 11, (5, 2)))) for _ in range(15)]
    shapes += [Rings((x, y), tuple(map(points, rng.uniform(-2, 11, (3, 4, 2))))) for _ in range(5)]
    shapes += [Ellipsoid.ellipse(x, y, *points(rng.uniform(-3, 10, (2, 2))), rng.random()) for _ in range(10)]
    shapes += [Rectangle((x, y), points(np.sort(rng.integers(-2, 11, (2, 2))))) for _ in range(10)]
    check_without_notes(
        GateSet(tuple(Gate(f"g{n}", "", None, shape) for n, shape in enumerate(shapes))), sample
    )


def test_events_on_a_log_divider_keep_their_side():
    values = np.arange(-2.0, 60)
    x = Dimension(0, transform=LogTransform())
    gates = [cross(f"g{n}", x, x, (at, at)) for n, at in enumerate(x.place(values).tolist())]
    check_without_notes(GateSet(tuple(gates)), Sample.from_array(values))


def test_joined_rings_enclose_their_area_by_the_winding_rule_too():
    rings = [circle((0, 0), 3), circle((0, 0), 2), circle((0, 0), 1)[::-1], circle((9, 4), 1)]
    (gate,) = portable(Gate("a", "", None, Rings((Dimension(0), Dimension(1)), tuple(map(points, rings)))))
    x, y = np.transpose(gate.shape.vertices)
    assert (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 == pytest.approx(np.pi * (9 - 4 + 1 + 1), rel=0.01)


def test_names_ids_positions_and_bounds_come_back(tmp_path):
    ratio = Dimension(Ratio("PE-A", 0, clamp=(0.0, 5.0)), OWN_MATRIX)
    ball = Ellipsoid(
        tuple(Dimension(n, clamp=(0.0, None)) for n in NAMES[:3]), (0, 0, 0), points(np.eye(3)), 900
    )
    more = Gate("ball", "", None, ball), cross("q", ratio, Dimension(2), (np.float32(1), 2))
    gates = awkwardly_named().add(*more, cross("4 ways", ratio, ratio, (1, 2), parent="root"))
    (tmp_path / "gates.xml").write_bytes(write_gates(gates))
    assert read_gates(tmp_path / "gates.xml") == gates
    assert read_gates(write_gates(GateSet())) == GateSet()
    check_without_notes(GateSet(more))


@pytest.mark.parametrize("sample", [SAMPLE, SAMPLE.with_spillover(None)])
def test_a_samples_own_matrix_is_written_out_and_comes_back_as_its_own(sample):
    gates = every_kind(clamped=True)
    content = write_gates(gates, sample)
    assert b'"FCS"' not in content
    assert read_gates(content) == gates
    plain = read_gates(content.replace(b"flowviz:note", b"other")).masks(sample)
    np.testing.assert_equal({key: plain[key] for key in gates.masks(sample)}, gates.masks(sample))


def test_an_edit_by_another_program_beats_the_note():
    box = Rectangle((Dimension("PE-A", clamp=(0.0, 100.0)),), ((5.0, 50.0),))
    content = write_gates(GateSet((Gate("a", "Mine", None, box),)))
    edited = read_gates(content.replace(b'gating:min="5.0"', b'gating:min="7"')).gate("a")
    assert (edited.name, edited.shape.limits) == ("Mine", ((7, 50),))
    damaged = read_gates(content.replace(b'"Rectangle"', b'"Blob"')).gate("a")
    assert damaged.shape == replace(box, dimensions=(Dimension("PE-A"),))


def test_other_ways_of_saving_give_the_same_gates():
    expected = read_gates(document(RANGE))
    text = document(RANGE).decode()
    assert read_gates(text.encode("utf-16")) == read_gates(text.encode("utf-8-sig")) == expected
    assert read_gates(document(RANGE.replace('g:min="1"', 'g:min=" 1e0 " g:max="INF"'))) == expected
    named = RANGE.replace(
        AXIS, f"<d:custom_info><cytobank><name>B cells</name></cytobank></d:custom_info>{AXIS}"
    )
    assert read_gates(document(named)) == expected.rename("a", "B cells")
    inverted = matrix(np.linalg.inv(OWN_MATRIX.rows), more='t:matrix-inverted-already="true"')
    (dimension,) = read_gates(document(inverted)).gate("a").shape.dimensions
    assert dimension.channel == "PE-A"
    np.testing.assert_allclose(dimension.compensation.rows, OWN_MATRIX.rows)


REFUSED = {
    "not readable XML": b"FCS3.1    ",
    "no element found": document(RANGE)[:-14],
    "unknown encoding": b'<?xml version="1.0" encoding="none"?><a/>',
    "DOCTYPE": b'<!DOCTYPE a [<!ENTITY b "c">]>' + document(RANGE),
    "FlowJo workspace": b"<Workspace/>",
    "v1.5.*not Gating-ML 2.0": document(RANGE).replace(b"v2.0", b"v1.5"),
    "More than one gate": document(RANGE * 2),
    "gate 'a': '1,5' is not a number": document(RANGE.replace('"1"', '"1,5"')),
    "not nan": document(RANGE.replace('"1"', '"NaN"')),
    "lacks its 'compensation-ref'": document(RANGE.replace('g:compensation-ref="FCS"', "")),
    "'lost', which the file does not define": document(RANGE.replace("FCS", "lost")),
    "circle": document(RANGE.replace('"a"', '"a" g:parent_id="a"')),
    "<CurlyGate> is not": document(RANGE.replace("Rectangle", "Curly")),
    "polygon's dimensions": document(RANGE.replace("Rectangle", "Polygon")),
    "singular": document(matrix([[1, 1], [1, 1]])),
    "more dyes than": document(matrix([[1, 0.1], [0.1, 1], [1, 1]], dyes=["x", "y", "z"])),
    "none of Gating-ML": document(
        '<t:transformation t:id="b"><t:biex/></t:transformation>'
        + RANGE.replace("g:min", 'g:transformation-ref="b" g:min')
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message):
    with pytest.raises(FlowvizError, match=message):
        read_gates(REFUSED[message])


def test_absent_and_oversized_files(tmp_path):
    with pytest.raises(FlowvizError, match=r"Cannot open the gates in 'absent\.xml'"):
        read_gates(tmp_path / "absent.xml")
    with pytest.raises(FlowvizError, match="larger than 32 MiB"):
        read_gates(bytes(MAX_BYTES + 1))


def test_gates_on_unmixed_dyes_are_written_and_read():
    unmixing = NamedMatrix(("FITC-A", "PE-A", "APC-A"), ((1.0, 0.3, 0.1), (0.0, 0.4, 1.0)), ("green", "red"))
    shape = Rectangle((Dimension("green", unmixing), Dimension("PE-A", unmixing)), ((100, None), (0, 900)))
    gates = GateSet((Gate("a", "A", None, shape),))
    assert read_gates(write_gates(gates)) == gates


@pytest.mark.parametrize(
    ("record", "transform"),
    [
        ('"ArcsinhTransform", "cofactor": 5.0', Arcsinh(5)),
        ('"LogTransform", "top": 10.0, "decades": 1.0', LogTransform()),
        ('"Untransformed"', Linear()),
    ],
)
def test_version_1_notes_give_back_the_shape_as_drawn(record, transform):
    gates = GateSet(
        (Gate("a", "A", None, Rectangle((Dimension("x", "none", transform, (1, 3)),), ((1, 2),))),)
    )
    content, changed = re.subn(r'"Scale"[^}]*', record, write_gates(gates).decode())
    assert changed == 1
    assert read_gates(content.replace("gates:2", "gates:1").encode()) == gates
