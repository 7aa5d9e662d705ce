"""`flowviz.find_modes`: of bare points, or of a sample as the Modes page finds them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, overload

from numpy.typing import ArrayLike

from flowviz.cytometry.sample import Sample
from flowviz.density import modes
from flowviz.density.modes.options import Progress
from flowviz.errors import FlowvizError

if TYPE_CHECKING:
    from flowviz.experiment import Tube
    from flowviz.notebook.sample_modes import SampleModes


@overload
def find_modes(
    points: "Sample | Tube",
    *,
    channels: Sequence[str | int] | None = ...,
    population: str | None = ...,
    **options: object,
) -> "SampleModes": ...
@overload
def find_modes(points: ArrayLike, **options: object) -> modes.Modes: ...
def find_modes(  # type: ignore[misc]  # the overloads leave out the options that they share
    points: "ArrayLike | Sample | Tube",
    *,
    channels: Sequence[str | int] | None = None,
    population: str | None = None,
    rule: str = "dip",
    bins: int = 5,
    threshold: int = 5,
    top: int | None = None,
    progress: Progress | None = None,
) -> modes.Modes:
    """The modes, largest first. The same input always gives the same modes.

    Args:
        points: An array `(n, d)` or `(n,)`, which is searched as it is. Or a sample or an experiment's tube,
            which is compensated and scaled as on the Modes page, and whose modes have a `phenotype`.
        channels: Those of a sample to search, by marker, name or position. By default, its stains.
        population: The gated population of a tube to search, by its name or its path.
        rule: "dip" keeps the peaks that a significant valley parts. "neighbours", "definite" and
            "definite-inside" are the rules of Jing, Koch and Naito.
        bins: Bins for each variable, in the grid on which peaks are looked for.
        threshold: A bin needs more points than this to be examined.
        top: How many of the fullest bins are examined: by default 16 for "dip", and otherwise 1,000.
        progress: Called often with the fraction done. It may raise to cancel.
    """
    options = {"rule": rule, "bins": bins, "threshold": threshold, "top": top}
    if isinstance(getattr(points, "sample", None), Sample) or isinstance(points, Sample):
        from flowviz.notebook.sample_modes import sample_modes  # late, since arrays need none of it

        return sample_modes(points, channels, population, options, progress)  # type: ignore[arg-type]
    if channels is not None or population is not None:
        raise FlowvizError(
            "Only a sample has channels and populations. Choose an array's columns by indexing."
        )
    return modes.find_modes(points, progress=progress, **options)  # type: ignore[arg-type]
