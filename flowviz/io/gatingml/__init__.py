"""Gates in and out of Gating-ML 2.0."""

from flowviz.io.gatingml.reading import read_gate_file, read_gates
from flowviz.io.gatingml.writing import write_gate_file, write_gates

__all__ = ["read_gate_file", "read_gates", "write_gate_file", "write_gates"]
