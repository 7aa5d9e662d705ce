"""The estimators, by name. A new one is a file in this folder and a line here."""

from flowviz.density.estimators.base import Estimator
from flowviz.density.estimators.gaussian import GAUSSIAN

ESTIMATORS: dict[str, Estimator] = {
    "adaptive": GAUSSIAN,
    "gaussian": GAUSSIAN,
}
