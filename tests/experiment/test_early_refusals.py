"""Work that is past a limit is refused before its events are read."""

import numpy as np
import pytest

import flowviz
from flowviz import FlowvizError, Sample
from flowviz.analysis import modes
from flowviz.analysis.settings import ModeOptions, ModeSearch
from flowviz.experiment import pooling, saving
from flowviz.io import limits
from tests.samples import write_t_cells

WIDE = Sample.from_array(
    np.random.default_rng(0).lognormal(5, 1, (50, 201)), [f"FL{n}-A" for n in range(201)]
)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "up to 200 channels, not 201"),
        ({"channels": tuple(range(201))}, "up to 200 channels, not 201"),
        ({"channels": (0, 1), "bins": 1001}, "from 2 to 1,000"),
        ({"channels": (0, 1), "top": 201}, "from 1 to 200"),
    ],
)
def test_a_search_for_modes(options, message, monkeypatch):
    monkeypatch.setattr(modes, "scaled_events", None)
    monkeypatch.setattr(pooling, "_check_tube", None)
    with pytest.raises(FlowvizError, match=message):
        modes.search_modes(WIDE, ModeSearch(**options))
    experiment = flowviz.open_experiment(WIDE)
    with pytest.raises(FlowvizError, match=message):
        pooling.shared_modes(experiment.tube, experiment.document.samples, None, ModeOptions(**options))


def test_a_saved_experiment_with_too_many_events(tmp_path, monkeypatch):
    experiment = flowviz.open_experiment(write_t_cells(tmp_path / "tube.fcs"))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(saving, "file_digest", None)
    with pytest.raises(FlowvizError, match="Save this one without them"):
        experiment.saved_chunks(True)
