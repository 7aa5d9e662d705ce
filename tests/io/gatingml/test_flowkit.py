"""FlowKit, an independent reader, checks what we write against the schema and counts it."""

import io
import warnings

import numpy as np
import pytest

import flowviz.io
from flowviz.cytometry.gates import Dimension, GateSet, LogicleTransform
from flowviz.io.gatingml import read_gates, write_gates
from tests.cytometry.gates.examples import (
    NAMES,
    OWN_MATRIX,
    SPILL,
    TRANSFORMS,
    awkwardly_named,
    cross,
    every_kind,
    simulated,
)
from tests.io.gatingml.timed import CLOCKS, gates_on_time, write_timed
from tests.reference import DATA, needs_reference_data

flowkit = pytest.importorskip("flowkit", reason="FlowKit is not installed: pip install flowkit")


@pytest.fixture(scope="module")
def tube(tmp_path_factory):
    import flowio

    path = tmp_path_factory.mktemp("flowkit") / "simulated.fcs"
    events = simulated(25_000).columns(NAMES, compensated=False)
    spill = ",".join(map(str, [3, *NAMES[1:], *np.ravel(SPILL)]))
    with path.open("wb") as file:
        flowio.create_fcs(file, events.ravel().tolist(), NAMES, metadata_dict={"spillover": spill})
    return path


def their_masks(content, path):
    """`parse_gating_xml` refuses a document that the schema does not allow."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it takes logarithms of negative values
        results = flowkit.parse_gating_xml(io.BytesIO(content)).gate_sample(flowkit.Sample(str(path)))
    return results.get_gate_membership


def under_its_matrix(path):
    """These events have no spill, so the reader would leave the matrix off. FlowKit always applies it."""
    sample = flowviz.io.read(path)
    return sample.with_spillover(sample.file_matrix)


def check(gates, path, with_matrix=False):
    sample = under_its_matrix(path)
    theirs = their_masks(write_gates(gates, sample if with_matrix else None), path)
    for key, mask in gates.masks(sample).items():
        np.testing.assert_array_equal(theirs(key), mask, err_msg=key)


@pytest.mark.parametrize("clamped", [False, True])
@pytest.mark.parametrize("transform", [*TRANSFORMS, LogicleTransform(width=0)], ids=repr)
def test_it_holds_the_same_events(tube, transform, clamped):
    check(every_kind(transform, clamped=clamped), tube)


@pytest.mark.parametrize("compensation", ["none", OWN_MATRIX])
@pytest.mark.parametrize("transform", TRANSFORMS[2:7:2], ids=repr)
def test_under_other_compensation(tube, transform, compensation):
    check(every_kind(transform, compensation, clamped=True), tube)


@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
def test_time_gates_hold_the_same_events_in_tubes_with_any_clock(tmp_path, transform):
    tubes = [write_timed(tmp_path / f"{n}.fcs", keywords) for n, keywords in enumerate(CLOCKS)]
    drawn = gates_on_time(transform)
    check(drawn, tubes[0], with_matrix=True)
    content = write_gates(drawn, flowviz.io.read(tubes[0]))
    for tube in tubes:
        check(read_gates(content), tube)


def test_it_cannot_miscount_ticks_of_unknown_length(tmp_path):
    tube = write_timed(tmp_path / "a.fcs", CLOCKS[0])
    with pytest.raises(LookupError, match="TICKS"):
        their_masks(write_gates(gates_on_time(TRANSFORMS[0])), tube)


@needs_reference_data
@pytest.mark.parametrize("name", ["time_gate.xml", "flowkit_time.xml"])
def test_the_reference_time_gates_written_again(name):
    path = DATA / "faults" / "D2.fcs"
    content = write_gates(read_gates(DATA / "faults" / name), flowviz.io.read(path))
    assert their_masks(content, path)("t").sum() == 600


def test_any_names_and_ids_are_valid(tube):
    gates = awkwardly_named()
    theirs = their_masks(write_gates(gates), tube)
    for number, mask in enumerate(gates.masks(under_its_matrix(tube)).values(), start=1):
        np.testing.assert_array_equal(theirs(f"gate.{number}"), mask)


def test_no_gates_and_invalid_documents():
    content = write_gates(GateSet())
    assert flowkit.parse_gating_xml(io.BytesIO(content)).get_gate_ids() == []
    with pytest.raises(ValueError, match="neither GatingML"):
        flowkit.parse_gating_xml(io.BytesIO(write_gates(every_kind()).replace(b'id="box"', b'id="1 box"')))


@needs_reference_data
@pytest.mark.parametrize("name", ["gml_all_gates.xml", "gml_ellipsoid3d_gate.xml"])
def test_the_compliance_gates_written_again(name):
    check(read_gates(DATA / "gatingml" / name), DATA / "gatingml" / "data1.fcs")


@needs_reference_data
@pytest.mark.parametrize("name", ["mouse_tcells_flowsom", "bd_fortessa_human_omip021", "bd_influx"])
def test_real_files_with_their_matrix_written_out(name):
    path = DATA / "instruments" / f"{name}.fcs"
    channels = flowviz.io.read(path).channels
    x, y = (Dimension(each.name, "file", LogicleTransform()) for each in channels[len(channels) // 2 :][:2])
    check(GateSet((cross("q", x, y, (0.3, 0.35)),)), path, with_matrix=True)
