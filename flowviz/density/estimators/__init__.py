"""The estimators, by name, the default first. A new one is a file in this folder and a line here."""

from flowviz.density.estimators.adaptive import ADAPTIVE
from flowviz.density.estimators.base import Estimator
from flowviz.density.estimators.equal_count import EQUAL_COUNT
from flowviz.density.estimators.histograms import FOPHE, HISTOGRAM, SOPHE
from flowviz.density.estimators.kernels import BIWEIGHT, EPANECHNIKOV, GAUSSIAN, ROSENBLATT

ESTIMATORS: dict[str, Estimator] = {
    "adaptive": ADAPTIVE,
    "gaussian": GAUSSIAN,
    "epanechnikov": EPANECHNIKOV,
    "biweight": BIWEIGHT,
    "rosenblatt": ROSENBLATT,
    "histogram": HISTOGRAM,
    "equal-count": EQUAL_COUNT,
    "fophe": FOPHE,
    "sophe": SOPHE,
}

__all__ = ["ESTIMATORS", "Estimator"]
