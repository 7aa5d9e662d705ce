"""What each part of a workspace counts, against NumPy on generated events and FlowJo on public ones."""

import numpy as np
import pytest

import flowviz
from flowviz.cytometry.gates import Quadrants
from flowviz.errors import FlowvizError
from flowviz.experiment.edits import compensation, gates
from tests import workspaces as w
from tests.fcs_writer import write_fcs
from tests.reference import DATA, needs_reference_data
from tests.samples import NAMES, SPILL, t_cell_events, write_t_cells

STAINS = NAMES[2:]
MATRIX = w.matrix(STAINS, STAINS, SPILL)
SCALES = [w.linear("FSC-A"), w.linear("SSC-A"), w.biex("Comp-FITC-A"), w.biex("Comp-PE-A")]
RAW = t_cell_events().astype(np.float32).astype(float)
FSC, (CD4, CD8) = RAW[:, 0], (RAW[:, 2:] @ np.linalg.inv(SPILL)).T


def opened(folder, *populations, **options):
    tube = write_t_cells(folder / "a.fcs")
    options = {"scales": SCALES, "compensation": MATRIX} | options
    return flowviz.open_experiment(
        w.write_workspace(folder / "w.wsp", w.sample(tube, *populations, **options))
    )


def counted(experiment):
    return {path: count for (_, path), count in w.counts_of(experiment).items() if path != "All events"}


def positive(name, channel, *below, **options):
    return w.population(name, w.rectangle((channel, 2000)), *below, **options)


def test_booleans_complements_and_names_that_repeat_or_hold_a_slash(tmp_path):
    experiment = opened(
        tmp_path,
        w.boolean("OrNode", "either", "CD4/T", "big/CD8"),
        positive("CD4/T", "Comp-FITC-A"),
        w.population(
            "big",
            w.rectangle(("FSC-A", 80000)),
            positive("CD8", "Comp-PE-A"),
            w.boolean("NotNode", "CD8-", "big/CD8"),
            w.population("big", w.rectangle(("Comp-FITC-A", 2000), inside=0)),
        ),
        w.boolean("AndNode", "both", "big", "CD4/T"),
        positive("raw", "PE-A"),
    )
    big, cd4, cd8 = FSC >= 80000, CD4 >= 2000, CD8 >= 2000
    masks = {"either": cd4 | (big & cd8), "CD4/T": cd4, "big": big, "big/CD8": big & cd8, "both": big & cd4}
    masks |= {"big/CD8-": big & ~cd8, "big/big": big & ~cd4, "raw": RAW[:, 3] >= 2000}
    assert counted(experiment) == {path: mask.sum() for path, mask in masks.items()}
    assert experiment.counts().query("pinned")["population"].tolist() == ["raw"]


def test_four_open_rectangles_become_one_quadrant_gate(tmp_path):
    sides = {"-": (None, 1500), "+": (1500, None)}
    parts = [
        w.population(a + b, w.rectangle(("Comp-FITC-A", *sides[a]), ("Comp-PE-A", *sides[b])))
        for a, b in ("-+", "++", "+-", "--")
    ]
    experiment = opened(tmp_path, *parts)
    assert [type(gate.shape) for gate in experiment.document.gates.gates] == [Quadrants]
    held = {a + b: ((CD4 >= 1500) == (a == "+")) & ((CD8 >= 1500) == (b == "+")) for a in "-+" for b in "-+"}
    assert counted(experiment) == {name: mask.sum() for name, mask in held.items()}


def test_a_side_on_the_end_of_an_axis_holds_the_events_piled_there(tmp_path):
    scales = [w.linear("FSC-A", 90000), w.scale("log", "Comp-PE-A", offset=10, decades=4)]
    top, floor = w.rectangle(("FSC-A", 70000, 90000)), w.rectangle(("Comp-PE-A", 10, 500))
    experiment = opened(tmp_path, w.population("top", top), w.population("floor", floor), scales=scales)
    assert counted(experiment) == {"top": (FSC >= 70000).sum(), "floor": (CD8 < 500).sum()}


def test_a_polygon_counts_on_bins_until_it_is_edited(tmp_path):
    box = [(70100, -9000), (90700, -9000), (90700, 300000), (70100, 300000)]
    experiment = opened(tmp_path, w.population("box", w.polygon("FSC-A", "SSC-A", box)))
    bins = np.floor(FSC / 1024 + 0.5)
    assert counted(experiment) == {"box": ((bins >= 68) & (bins <= 89)).sum()}
    experiment.adjust_gate("box", {"FSC-A": (70000, 90000)})
    assert counted(experiment) == {"box": ((FSC >= 70000) & (FSC < 90000)).sum()}


@pytest.mark.parametrize(
    ("gain", "step", "first"), [(1, "0.01", 1000), (0.0125, "0.01", 800), (0.5, None, 20)]
)
def test_time_is_the_stored_value_times_the_gain(tmp_path, gain, step, first):
    events = np.column_stack([np.arange(5000) + 0.5, np.arange(5000)])
    tube = write_fcs(
        tmp_path / "a.fcs", events, ["Time", "PE/Cy7-A"], keywords={"$TIMESTEP": step, "$P2G": "4"}
    )
    late = w.population("late", w.rectangle(("Time", 10)))
    bright = w.population("bright", w.rectangle(("PE_Cy7-A", 3000)))
    element = w.sample(tube, late, bright, scales=[w.linear("Time", 9000, gain)])
    experiment = flowviz.open_experiment(w.write_workspace(tmp_path / "w.wsp", element))
    assert counted(experiment) == {"late": 5000 - first, "bright": 2000}


def test_a_spectral_matrix_unmixes_by_least_squares_and_by_nothing_else(tmp_path):
    spectra, detectors = [[1, 0.2, 0.01], [0.03, 1, 0.02]], [*STAINS, "SSC-A"]
    unmixed = RAW[:, [2, 3, 1]] @ np.linalg.pinv(spectra)
    for method, expected in {"OLS": {"CD8": (unmixed[:, 1] >= 2000).sum()}, "WLS": {}}.items():
        spectral = w.matrix(STAINS, detectors, spectra, f'spectral="1" weightOptAlgorithmType="{method}"')
        experiment = opened(tmp_path, positive("CD8", "Comp-PE-A"), compensation=spectral)
        assert counted(experiment) == expected
    assert "unmixes by WLS" in experiment.flowjo_report()["explanation"].iloc[1]


@pytest.mark.parametrize("in_keywords", ["PE/Cy5-A", "PE_Cy5-A"])
@pytest.mark.parametrize("in_matrix", ["PE/Cy5-A", "PE_Cy5-A"])
def test_a_slash_in_a_compensated_channel_may_be_spelled_either_way(tmp_path, in_keywords, in_matrix):
    tube = write_fcs(tmp_path / "a.fcs", RAW[:, 2:], ["FITC-A", "PE/Cy5-A"])
    matrix = w.matrix(["FITC-A", in_matrix], ["FITC-A", in_matrix], SPILL)
    element = w.sample(
        tube, positive("P", "Comp-PE_Cy5-A"), compensation=matrix, keywords={"$P2N": in_keywords}
    )
    experiment = flowviz.open_experiment(w.write_workspace(tmp_path / "w.wsp", element))
    assert counted(experiment) == {"P": (CD8 >= 2000).sum()}


def test_without_a_matrix_in_the_workspace_the_files_own_is_off(tmp_path):
    assert counted(opened(tmp_path, positive("P", "PE-A"), compensation="")) == {
        "P": (RAW[:, 3] >= 2000).sum()
    }


def test_what_cannot_be_imported_is_named_and_nothing_beneath_it_is_counted(tmp_path):
    curly = w.rectangle(("FSC-A", 1), ("SSC-A", 1), kind="CurlyQuad")
    experiment = opened(
        tmp_path,
        w.population("curly", curly, positive("child", "FSC-A", count=5), count=9),
        positive("derived", "tSNE 1"),
        w.population("odd", w.polygon("FSC-A", "SSC-A", [(0, 0), (9, 0), (0, 9)])),
        w.boolean("NotNode", "circle", "circle 2"),
        w.boolean("NotNode", "circle 2", "circle"),
        w.boolean("OrNode", "uses", "curly", "fine"),
        positive("fine", "FSC-A", count=6000),
        scales=[w.scale("miltenyi", "FSC-A"), w.linear("SSC-A")],
    )
    assert counted(experiment) == {"fine": 6000}
    lost = experiment.flowjo_report().query("status == 'not imported'").set_index("population")
    reasons = {"curly": "curly quadrant", "curly/child": "“curly”", "derived": "tSNE 1", "odd": "miltenyi"}
    for path, reason in (reasons | {"circle": "depend on it", "uses": "“curly”"}).items():
        assert reason in lost.loc[path, "explanation"]
    assert lost["count"].isna().all()
    assert lost.loc["curly/child", "flowjo_count"] == 5


def test_each_sample_keeps_its_own_tree(tmp_path):
    tubes = [write_t_cells(tmp_path / f"{name}.fcs", keywords={"$BTIM": name}) for name in "abc"]
    extra = positive("extra", "Comp-PE-A", positive("below", "FSC-A"))
    trees = [[positive("T", "Comp-FITC-A")], [positive("T", "Comp-FITC-A"), extra]]
    trees.append([w.population("T", w.rectangle(("Comp-FITC-A", 9000)))])
    samples = [
        w.sample(t, *tree, scales=SCALES, compensation=MATRIX) for t, tree in zip(tubes, trees, strict=True)
    ]
    experiment = flowviz.open_experiment(w.write_workspace(tmp_path / "w.wsp", *samples))
    experiment.save(tmp_path / "saved.flowviz")
    for each in (experiment, flowviz.open_experiment(tmp_path / "saved.flowviz")):
        counts = w.counts_of(each)
        assert [counts[t.name, "T"] for t in tubes] == [(end <= CD4).sum() for end in (2000, 2000, 9000)]
        assert [counts[t.name, "extra/below"] for t in tubes] == [None, (CD8 >= 2000).sum(), None]
        assert len(each.flowjo_report()) == 8
    assert [override.scope.sample for override in experiment.document.overrides] == ["c.fcs"]
    assert "no such population" in experiment.counts()["note"].iloc[2]
    assert flowviz.plot(experiment.tube("a.fcs"), "CD4", "CD8") is not None


def test_the_report_explains_differences_and_tells_edits_apart(tmp_path):
    true = int((CD4 >= 2000).sum())
    near = positive("near", "Comp-FITC-A", positive("child", "FSC-A", count=true + 2), count=true + 2)
    others = positive("far", "Comp-FITC-A", count=7), positive("same", "Comp-FITC-A", count=true)
    experiment = opened(tmp_path, near, *others, positive("unsaved", "FSC-A"))
    report = experiment.flowjo_report()
    assert report["status"].tolist() == ["equal", "close", "close", "different", "equal", "no saved count"]
    assert "“near”, which differs by -2" in report["explanation"].iloc[2]
    assert report["explanation"][report["difference"].fillna(1) != 0].str.len().min() > 20
    experiment.adjust_gate("same", {"FITC-A": (9000, None)})
    assert "“same” has been changed" in experiment.flowjo_report()["explanation"].iloc[4]
    experiment.edit(lambda document: compensation.switch_compensation(document, ["a.fcs"], False), "Off")
    experiment.edit(lambda document: gates.remove_gate(document, "flowjo1"), "Delete")
    assert experiment.flowjo_report()["status"].tolist()[1:4] == ["not counted"] * 2 + ["edited since"]


def test_groups_keywords_markers_and_scales_come_along(tmp_path):
    tubes = [write_t_cells(tmp_path / f"{n}.fcs", 50 + n) for n in range(3)]
    same = {"$OP": "operator", "$CYT": "X", "$P3S": "CD3"}
    own = [same | {"Dose": str(n), "PATIENT ID": f"p{n}", "$BTIM": str(n), "$P1V": str(n)} for n in range(3)]
    samples = [
        w.sample(t, scales=SCALES, compensation=MATRIX, keywords=k) for t, k in zip(tubes, own, strict=True)
    ]
    path = w.write_workspace(tmp_path / "w.wsp", *samples, groups={"A": [0], "B": [1, 2], "Day 1": [0, 1]})
    experiment = flowviz.open_experiment(path)
    assert experiment.document.condition_columns == ("Group", "Group: Day 1", "Dose")
    tube = experiment.tube("2.fcs")
    assert tube.conditions == {"Group": "B", "Group: Day 1": "no", "Dose": "2"}
    assert tube.sample.channel("CD3").name == "FITC-A"
    assert (tube.axis("PE-A").scale, tube.axis("PE-A").width_basis) == ("biexponential", -100)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("old.jo", b"FlowJo\x00\x00\x01", "FlowJo 9"),
        ("old.xml", b'<Workspace version="2.0"><SampleList/></Workspace>', "FlowJo 9"),
        ("cut.wsp", b'<Workspace version="20.0"><SampleList><Sample>', "damaged"),
        ("empty.wsp", b"", "not a FlowJo workspace"),
        ("entity.wsp", b'<!DOCTYPE Workspace [<!ENTITY a "b">]><Workspace>&a;</Workspace>', "DOCTYPE"),
        ("wide.wsp", '<!DOCTYPE a [<!ENTITY a "b">]><Workspace>&a;</Workspace>'.encode("utf-16"), "DOCTYPE"),
        ("template.wspt", b'<Workspace version="20.0"><SampleList/></Workspace>', "no samples"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FlowvizError, match=message):
        flowviz.open_experiment(tmp_path / name)


def test_an_oversized_workspace_is_refused_unread(tmp_path):
    with (tmp_path / "big.wsp").open("wb") as file:
        file.truncate(300 << 20)
    with pytest.raises(FlowvizError, match="the limit is"):
        flowviz.open_experiment(tmp_path / "big.wsp")


@needs_reference_data
def test_every_public_population_agrees_with_flowjo():
    reports = [flowviz.open_experiment(path).flowjo_report() for path in DATA.glob("flowjo/*/*.wsp")]
    rows = [row for report in reports for row in report.itertuples() if row.population != "All events"]
    assert {row.status for row in rows} == {"equal", "close", "file missing"}
    assert sum(row.status == "equal" for row in rows) == 30
    assert ["ellipse" in row.explanation for row in rows if row.status == "close"] == [True]
