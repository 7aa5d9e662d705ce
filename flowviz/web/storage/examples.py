"""The simulated dose response, as an experiment with its conditions and a first set of gates."""

from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.simulated.stimulation import stimulation_tubes
from flowviz.experiment import Document, SampleEntry
from flowviz.experiment.edits.samples import add_samples
from flowviz.web.storage.entries import SIMULATED

STIMULATION = "example-stimulation"  # the experiment's id
STIMULATION_NAME = "Simulated dose response"


def stimulation_document() -> Document:
    entries = [
        SampleEntry(
            id=SIMULATED + key,
            file=SIMULATED + key,
            name=tube.setup.sample_name,
            conditions=dict(tube.conditions),
        )
        for key, tube in stimulation_tubes().items()
    ]
    gates = (
        _box("gate1", "Lymphocytes", None, {"FSC-A": (48_000, 108_000), "SSC-A": (8_000, 46_000)}),
        _box("gate2", "CD4 T cells", "gate1", {"BV421-A": (2_500, 60_000), "FITC-A": (3_000, 40_000)}),
        _box("gate3", "CD69+", "gate2", {"PE-A": (900, None)}),
    )
    return add_samples(Document(name=STIMULATION_NAME, gates=GateSet(gates)), entries)


def _box(key: str, name: str, parent: str | None, limits: dict[str, tuple[float, float | None]]) -> Gate:
    return Gate(key, name, parent, Rectangle(tuple(map(Dimension, limits)), tuple(limits.values())))
