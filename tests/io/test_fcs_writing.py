import fcsparser
import flowio
import numpy as np
import pytest

import flowviz
from flowviz import NamedMatrix, Sample, compensate, compensation_state
from flowviz.io.fcs_writing import fcs_chunks
from tests.samples import LABELS, NAMES, SPILL, t_cell_events, write_t_cells

PERSONAL = {"$OP": "an operator", "$SRC": "patient 7", "$DATE": "02-JAN-2027", "TUBE NAME": "a/b"}


def written(tmp_path, sample, *arguments):
    (path := tmp_path / "out.fcs").write_bytes(b"".join(fcs_chunks(sample, *arguments)))
    return path


def shown(sample, rows=slice(None)):
    return sample.columns(range(len(sample.channels)), rows=rows)


@pytest.fixture
def tube(tmp_path):
    return flowviz.read(write_t_cells(tmp_path / "tube.fcs", keywords=PERSONAL | {"$CYT": "Fortessa µ"}))


def test_other_readers_get_the_stored_values_and_the_matrix(tmp_path, tube):
    mask = tube.values("CD4") > 3000
    path, stored = written(tmp_path, tube, mask), t_cell_events().astype(np.float32)[mask]
    theirs, (meta, table) = flowio.FlowData(str(path)), fcsparser.parse(str(path), channel_naming="$PnN")
    assert (theirs.version, theirs.pnn_labels, theirs.pns_labels) == ("3.1", NAMES, LABELS)
    assert np.array_equal(np.reshape(theirs.events, (-1, 4)), stored)
    assert np.array_equal(table, stored)
    assert (meta["$SPILLOVER"], meta["$CYT"]) == ("2,FITC-A,PE-A,1.0,0.2,0.03,1.0", "Fortessa µ")
    assert np.allclose(flowviz.read(path).columns(NAMES[2:]), stored[:, 2:] @ np.linalg.inv(SPILL))


def test_personal_keywords_go_only_when_asked(tmp_path, tube):
    assert PERSONAL.keys().isdisjoint(flowviz.read(written(tmp_path, tube)).keywords)
    assert PERSONAL.items() <= flowviz.read(written(tmp_path, tube, None, True)).keywords.items()


@pytest.mark.parametrize(
    ("compensation", "label"),
    [
        ("none", "no compensation applied"),
        (NamedMatrix(("FITC-A", "PE-A"), ((1, 0.7), (0.4, 1))), "compensated"),  # far too strong
        (NamedMatrix(("FITC-A", "PE-A"), ((1, 0.2),), ("Dye",)), "unmixed in the file"),
    ],
)
def test_it_reads_back_as_it_was_shown(tmp_path, tube, compensation, label):
    sample = compensate(tube, compensation)
    back = flowviz.read(written(tmp_path, sample, None, True))
    assert np.allclose(shown(back), shown(sample), rtol=1e-6)
    assert compensation_state(back).label == label


def test_values_that_were_saved_compensated_get_no_matrix(tmp_path, tube):
    sample = tube.saved_compensated("So the file says.")
    back = flowviz.read(written(tmp_path, sample, None, True))
    assert not any("SPILL" in keyword for keyword in back.keywords)
    assert back.already_compensated


def test_an_export_that_another_program_compensates_is_not_compensated_again(tmp_path, tube):
    content, stored = written(tmp_path, tube).read_bytes(), tube.columns(NAMES, compensated=False)
    changed = content.replace(stored.astype("<f4").tobytes(), shown(tube).astype("<f4").tobytes())
    (tmp_path / "changed.fcs").write_bytes(changed)
    assert np.allclose(shown(flowviz.read(tmp_path / "changed.fcs")), shown(tube))


@pytest.mark.parametrize("n_events", [0, 1, 5])
def test_doubles_awkward_names_and_empty_populations_survive(tmp_path, n_events):
    values = np.random.default_rng(0).normal(size=(5, 3)) * 1e9
    path = written(tmp_path, Sample.from_array(values, ["a,b", "x/y", "x/y"]), np.arange(5) < n_events)
    assert np.array_equal(shown(flowviz.read(path)), values[:n_events])
    theirs = flowio.FlowData(str(path))
    assert (theirs.pnn_labels, list(theirs.events)) == (
        ["a b", "x/y", "x/y (3)"],
        list(values[:n_events].flat),
    )
    assert fcsparser.parse(str(path))[1].shape == (n_events, 3)
