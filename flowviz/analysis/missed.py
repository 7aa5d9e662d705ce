"""A plane's real populations, found once for all its maps."""

from flowviz.analysis.cache import remembered
from flowviz.analysis.projection import project
from flowviz.analysis.settings import Plane
from flowviz.cytometry.sample import Sample
from flowviz.density.missed import Population, find_populations


def populations_on(sample: Sample, plane: Plane) -> tuple[Population, ...]:
    return _populations(sample, plane.essential())


@remembered
def _populations(sample: Sample, plane: Plane) -> tuple[Population, ...]:
    return find_populations(project(sample, plane).binned)
