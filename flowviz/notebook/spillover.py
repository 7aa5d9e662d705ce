"""`flowviz.compute_spillover`: a matrix from single-stain controls, with no gating."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from flowviz.analysis.spillover import Given, matrix_from
from flowviz.cytometry.controls.choices import ControlChoices, MatrixOptions
from flowviz.cytometry.controls.events import detectors_of
from flowviz.cytometry.controls.matrix import ComputedMatrix
from flowviz.cytometry.roles import names_spectral_detector
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.opening import open_experiment
from flowviz.io import read

Source = Sample | str | os.PathLike[str]


def compute_spillover(
    controls: Mapping[str, Source] | Iterable[Source] | Source,
    unstained: Iterable[Source] | Source | None = None,
    *,
    spectral: bool | None = None,
    autofluorescence: bool = False,
    weighted: bool = False,
    choices: Mapping[str, ControlChoices] | None = None,
) -> ComputedMatrix:
    """Find each control's cells or beads, positives and negatives, and fit its row of the matrix.

    A control that cannot give a sound row raises a warning. Its row in `to_frame()` is NaN, and the
    result's `flags` say why.

    Args:
        controls: Samples or paths, keyed by each dye's own detector. Given a list or a folder, the detectors
            are found, and a tube with "unstained" in its name is taken to be so. For spectral files, a key
            may be the dye's name.
        unstained: A tube with no dye, or several, such as one of beads and one of cells.
        spectral: Whether to unmix into a new channel for each dye. By default, the detectors' names decide.
        autofluorescence: Unmix the unstained tube's spectrum as a further component.
        weighted: Unmix by weighted least squares, which trusts noisy detectors less.
        choices: Corrections to what is found, by the sample's name.
    """
    if isinstance(controls, Mapping):
        given = [_keyed(key, _sample(source), spectral, choices or {}) for key, source in controls.items()]
    else:
        given = [Given(s, s.name, (choices or {}).get(s.name, ControlChoices())) for s in _samples(controls)]
    blanks = [] if unstained is None else _samples(unstained)
    given += [Given(sample, sample.name, ControlChoices(unstained=True)) for sample in blanks]
    if all(each.is_unstained for each in given):
        raise FlowvizError("Give at least one single-stain control.")
    computed = matrix_from(given, MatrixOptions(spectral, autofluorescence, weighted))
    for control in computed.controls:
        if control.fault:
            warnings.warn(f"{control.name} gives no row. {control.fault}", stacklevel=2)
    return computed


def _keyed(key: str, sample: Sample, spectral: bool | None, choices: Mapping[str, ControlChoices]) -> Given:
    own = replace(choices.get(sample.name, ControlChoices()), unstained=False, dye=str(key))
    try:
        own = replace(own, detector=sample.channel(key).name)
    except FlowvizError:
        if not (spectral or any(names_spectral_detector(each.name) for each in detectors_of(sample))):
            raise
    # Samples made from arrays all have one name, which would not tell the controls apart.
    return Given(sample, sample.name if sample.keywords else f"{sample.name} ({key})", own)


def _sample(source: Source) -> Sample:
    if not isinstance(source, Sample | str | os.PathLike):
        raise FlowvizError(f"A control must be a Sample or a path, not a {type(source).__name__}.")
    return source if isinstance(source, Sample) else read(source)


def _samples(sources: Iterable[Source] | Source) -> list[Sample]:
    if isinstance(sources, str | os.PathLike) and (Path(sources).is_dir() or Path(sources).suffix == ".zip"):
        return [tube.sample for tube in open_experiment(sources).tubes()]
    single = isinstance(sources, str | os.PathLike) or not isinstance(sources, Iterable)
    return [_sample(source) for source in ([sources] if single else sources)]  # type: ignore[arg-type, union-attr]
