"""What a user builds: samples, conditions, a panel, matrices and gates, as one revisioned document."""

from flowviz.experiment.document import Document, Group, OneSample, SampleEntry, Scope
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.tube import Tube

__all__ = ["Document", "Experiment", "Group", "OneSample", "SampleEntry", "Scope", "Tube"]
