"""`flowviz spillover`: a matrix from single-stain controls, as CSV."""

import argparse
import sys
import warnings
from pathlib import Path

from flowviz.cli.files import input_paths, write_output
from flowviz.cytometry.controls.choices import ControlChoices
from flowviz.cytometry.controls.matrix import ComputedMatrix, Control
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.opening import open_experiment
from flowviz.io.matrix import matrix_csv
from flowviz.notebook.spillover import compute_spillover


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("controls", nargs="+", help="the controls' files, or their folder")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="CSV", help="where to save the matrix; by default it is printed"
    )
    parser.add_argument(
        "--unstained",
        action="append",
        default=[],
        metavar="FILE",
        help="an unstained tube whose name does not say so",
    )
    parser.add_argument(
        "--detector",
        action="append",
        default=[],
        metavar="FILE=DETECTOR",
        help="a control's own detector, in place of the one found",
    )
    parser.add_argument(
        "--spectral",
        action=argparse.BooleanOptionalAction,
        help="unmix into a channel for each dye; by default the detectors' names decide",
    )
    parser.add_argument(
        "--autofluorescence", action="store_true", help="unmix the unstained tube's spectrum too"
    )
    parser.add_argument(
        "--weighted", action="store_true", help="unmix with weights from the detectors' noise"
    )
    parser.add_argument(
        "--skip-unsound",
        action="store_true",
        help="leave out the controls that give no row, in place of stopping",
    )


def run(arguments: argparse.Namespace) -> None:
    blanks = input_paths(arguments.unstained, arguments.output)
    paths = input_paths(arguments.controls, arguments.output)
    blank_names = {path.name for path in blanks}
    samples = [tube.sample for tube in open_experiment(paths).tubes() if tube.sample.name not in blank_names]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the report says it all
        computed = compute_spillover(
            samples,
            blanks,
            spectral=arguments.spectral,
            autofluorescence=arguments.autofluorescence,
            weighted=arguments.weighted,
            choices=_choices(arguments.detector, samples),
        )
    for control in computed.controls:
        print(f"{control.name}: {_report(control, computed)}", file=sys.stderr)
    content = matrix_csv(computed.sound_matrix if arguments.skip_unsound else computed.matrix)
    if arguments.output:
        write_output(arguments.output, content)
    else:
        print("\n".join(content.decode("utf-8-sig").splitlines()))


def _choices(pairs: list[str], samples: list[Sample]) -> dict[str, ControlChoices]:
    named, choices = {sample.name: sample for sample in samples}, {}
    for file, _, detector in (pair.rpartition("=") for pair in pairs):
        if (sample := named.get(Path(file).name)) is None:
            raise FlowvizError(f"--detector takes FILE=DETECTOR, and no control is called {file!r}.")
        choices[sample.name] = ControlChoices(detector=sample.channel(detector).name)
    return choices


def _report(control: Control, computed: ComputedMatrix) -> str:
    if control.fault:
        return f"no row. {control.fault}"
    stain = control.stain
    found = (
        f"{computed.detectors[stain.detector]}, {stain.populations.n_positives:,} positives." if stain else ""
    )
    return " ".join(filter(None, ["unstained." * control.is_unstained, found, *control.cautions]))
