"""Our workspaces and our biexponential, as FlowKit reads and computes them."""

import shutil

import numpy as np
import pytest

import flowviz
from flowviz.cytometry.scales import Biexponential
from tests.experiment.flowjo.outgoing import every_kind
from tests.reference import DATA, needs_reference_data
from tests.workspaces import counts_of

flowkit = pytest.importorskip("flowkit", reason="FlowKit is not installed: pip install flowkit")


def agrees_with_flowkit(experiment, folder):
    experiment.export_flowjo(folder / "exported.wsp")
    workspace = flowkit.Workspace(str(folder / "exported.wsp"), str(folder), filename_as_id=True)
    workspace.analyze_samples(use_mp=False)
    rows = workspace.get_analysis_report().to_dict("records")
    theirs = {(r["sample_id"], "/".join([*r["gate_path"][1:], r["gate_name"]])): r["count"] for r in rows}
    ours = {key: count for key, count in counts_of(experiment).items() if key[1] != "All events"}
    assert ours
    assert {key: theirs.get(key) for key in ours} == ours


@pytest.mark.parametrize("basis", [-1, -3.162278, -10, -1000])
@pytest.mark.parametrize(
    ("top", "positive", "negative"), [(262144, 4.41854, 0), (1e7, 5.5, 0.6), (1e5, 4, 1)]
)
def test_the_biexponential_is_flowkits(basis, top, positive, negative):
    theirs = flowkit.transforms.WSPBiexTransform(negative, basis, positive, top)
    steps = np.arange(4097.0)
    ours = Biexponential(top, basis, positive, negative).inverse(steps / 4096)
    assert ours == pytest.approx(theirs.inverse(steps), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("unmixed", [False, True])
def test_flowkit_counts_every_kind_of_gate_as_we_do(tmp_path, unmixed):
    agrees_with_flowkit(every_kind(tmp_path, unmixed), tmp_path)


@needs_reference_data
@pytest.mark.parametrize("path", sorted(DATA.glob("flowjo/[!w]*/*.wsp")), ids=lambda path: path.stem)
def test_flowkit_counts_the_public_workspaces_as_we_do_once_exported(tmp_path, path):
    for file in path.parent.glob("*.fcs"):
        shutil.copyfile(file, tmp_path / file.name)
    agrees_with_flowkit(flowviz.open_experiment(path), tmp_path)
