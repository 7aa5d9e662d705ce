"""`flowviz plot`: the dashboard's figures, without a browser."""

import argparse
import itertools
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from flowviz.analysis.cache import forget
from flowviz.analysis.saved import load_analysis
from flowviz.analysis.settings import Analysis
from flowviz.cli import plot_options
from flowviz.cli.compensation import add_matrix_argument, matrix_setter
from flowviz.cli.files import has_workspace, input_paths, write_output
from flowviz.cli.printers import Order, print_all, usual_printers
from flowviz.cli.progress_bar import progress_bar
from flowviz.cytometry.compensation import CompensationState, quoted
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, Experiment, Tube
from flowviz.experiment.edits.compensation import assign_matrix, store_matrix, switch_compensation
from flowviz.experiment.edits.gate_import import import_analysis
from flowviz.experiment.opening import experiment_of, open_experiment
from flowviz.experiment.tables import statistics_csv
from flowviz.figures.description import file_stem, shortened
from flowviz.figures.legend import states_of
from flowviz.figures.sheets import Subject, content_named, describe_sheet
from flowviz.io import is_archive, read, read_all
from flowviz.io.mapping import opening
from flowviz.progress import tracked


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="FCS, LMD, CSV, TSV, zip, or a FlowJo workspace")
    add(
        "-o", "--output", type=Path, help=".svg, .pdf or .png; with several samples, each one's name is added"
    )
    add("--dataset", type=int, default=0, help="which dataset of each file, counting from 0")
    add("--analysis", type=Path, help="start from a saved analysis; other options change it")
    add("--statistics", type=Path, metavar="CSV", help="also write every population's statistics")
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="how many processes draw a batch (default: one for each core, up to 4)",
    )
    add_matrix_argument(parser)
    plot_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    saved = load_analysis(arguments.analysis.read_bytes()) if arguments.analysis else None
    figure = plot_options.figure_choice(arguments, saved)
    failures: list[str] = []
    with progress_bar("Opening"):
        tubes = _tubes(_experiment(arguments, failures), arguments, saved)
    compares = content_named(figure.content).compares
    if compares or arguments.own_axes:  # a comparison locks its axes on all of its tubes
        tubes = [replace(tube, peers=None) for tube in tubes]
    groups = [tubes] if compares and tubes else [[tube] for tube in tubes]
    several = not compares and len(tubes) + len(failures) > 1
    outputs = _outputs(
        ["comparison"] if compares else [t.name for t in tubes], arguments.output, figure.file_format, several
    )
    states: dict[CompensationState, list[str]] = {}
    analysed = False

    def orders() -> Iterator[Order]:
        nonlocal analysed
        counted = tqdm(groups, "Drawing", unit="sample", disable=len(groups) < 2)
        for group, output in zip(counted, outputs, strict=False):
            tube = group[0]
            try:
                tube, analysis = _first_analysis(group, arguments, saved)
                analysis, analysed = analysis.but(figure=figure), True
                for state, names in states_of(group, analysis.view.plane).items():
                    states.setdefault(state, []).extend(names)
                yield Order(
                    describe_sheet(Subject(tube.sample, analysis, tubes, tube=tube)), analysis, output
                )
            except FlowvizError as refusal:
                failures.append(refusal.naming(tube.name))
            forget(tube.sample)

    advice: dict[str, None] = {}
    with progress_bar("Drawing") if compares else nullcontext():
        for output, printed in print_all(
            orders(), min(arguments.jobs or usual_printers(len(groups)), len(groups))
        ):
            try:
                write_output(output, printed.content)
                advice |= dict.fromkeys(printed.warnings)
                tqdm.write(str(output))
            except FlowvizError as refusal:
                failures.append(str(refusal))
    for state, names in states.items():  # not on stdout, which lists the files written and nothing else
        print(shortened(f"Compensation of {quoted(names)}: {state}", 5000), file=sys.stderr)
    for warning in advice:
        print(warning, file=sys.stderr)
    if arguments.statistics and analysed:
        try:
            with progress_bar("Statistics"):
                write_output(arguments.statistics, statistics_csv(tracked(tubes)))
        except FlowvizError as refusal:
            failures.append(str(refusal))
    if failures:  # one bad tube does not cost the rest of the batch
        raise FlowvizError("\n".join(failures))


def _experiment(arguments: argparse.Namespace, failures: list[str]) -> Experiment:
    paths = input_paths(arguments.files, arguments.output, arguments.statistics)
    if has_workspace(paths, arguments):
        experiment = open_experiment(paths)
        failures += [] if experiment.document.samples else [experiment.report]
        return experiment
    with opening(len(paths)):
        return experiment_of(list(_samples(paths, arguments, failures)))


def _first_analysis(
    tubes: list[Tube], arguments: argparse.Namespace, saved: Analysis | None
) -> tuple[Tube, Analysis]:
    """From the first tube that has the channels which the flags name."""
    refusals = []
    for tube in tubes:
        try:
            return tube, plot_options.analysis_for(tube, arguments, saved)
        except FlowvizError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _tubes(experiment: Experiment, arguments: argparse.Namespace, saved: Analysis | None) -> list[Tube]:
    """The samples under the saved gates. Those follow whichever compensation the flags then choose."""

    def prepare(document: Document) -> Document:
        ids = [entry.id for entry in document.samples]
        if saved is not None:
            if matrix := saved.view.plane.matrix:  # a sample that it does not fit fails alone, in its turn
                document, key = store_matrix(document, matrix)
                document = assign_matrix(document, ids, key)
            tubes = list(experiment.tubes())
            document = import_analysis(document, saved, tubes, onto=tubes)
        if arguments.matrix is not None:  # the samples are already under it
            document = switch_compensation(assign_matrix(document, ids, None), ids, on=True)
        return switch_compensation(document, ids, on=False) if arguments.uncompensated else document

    experiment.edit(prepare, "Apply the analysis and the flags")
    return list(experiment.tubes())


def _samples(paths: list[Path], arguments: argparse.Namespace, failures: list[str]) -> Iterator[Sample]:
    with_matrix = matrix_setter(arguments.matrix)
    for path in tracked(paths):
        try:
            found = read_all(path) if is_archive(path) else [read(path, arguments.dataset)]
        except FlowvizError as refusal:
            failures.append(str(refusal))
            continue
        for sample in found:
            try:
                yield with_matrix(sample)
            except FlowvizError as refusal:
                failures.append(refusal.naming(sample.name))


def _outputs(names: list[str], given: Path | None, file_format: str, several: bool) -> list[Path]:
    """A different path for each sample, even where their names are the same."""
    if given is not None and not several:
        return [given]
    start = Path() if given is None else given.parent
    paths: dict[str, Path] = {}
    for name in names:
        stem = wanted = f"{given.stem}-{file_stem(name)}" if given else file_stem(name)
        for copy in itertools.count(2):
            if stem.casefold() not in paths:
                break
            stem = f"{wanted}-{copy}"
        paths[stem.casefold()] = start / f"{stem}.{file_format}"
    return list(paths.values())
