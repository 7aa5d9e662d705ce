"""`flowviz apply`: a saved experiment's tables and figure, from a new folder of tubes."""

import argparse
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from flowviz.analysis.settings import Display
from flowviz.cli.files import input_paths, write_output
from flowviz.cli.progress_bar import progress_bar
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, Experiment
from flowviz.experiment.applying import applied
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.opening import open_experiment
from flowviz.experiment.result_tables import work_out
from flowviz.experiment.saving import MANIFEST, MAX_MANIFEST_BYTES, read_manifest
from flowviz.experiment.suggestions import suggest_table
from flowviz.experiment.tables import count_rows
from flowviz.figures.description import file_stem, shortened
from flowviz.figures.figure_sheet import describe_figure, undrawn
from flowviz.figures.paper.sheet import print_sheet
from flowviz.io.spreadsheet import excel_safe_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("experiment", type=Path, help="a saved experiment, with or without its events")
    add("tubes", nargs="*", help="a folder, a zip or files, with any sample sheet (default: its own tubes)")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="for the tables and the figure")
    add("--format", choices=("pdf", "svg", "png"), default="pdf", help="of the figure")
    add(
        "--same-layout",
        action="store_true",
        help="give each tube the conditions of the saved one of its name",
    )


def run(arguments: argparse.Namespace) -> None:
    sources = input_paths(arguments.tubes) or [arguments.experiment]
    if arguments.output.resolve() in {path.resolve() for path in sources}:
        raise FlowvizError(
            "The results would be read as tubes or sheets next time. Give another output folder."
        )
    saved = _saved_document(arguments.experiment)
    with progress_bar("Opening"):
        experiment = open_experiment(sources)
    _say(experiment.report)
    if not experiment.document.samples:
        raise FlowvizError("None of the experiment’s files is beside it. Give a folder of tubes.")
    if arguments.tubes:
        document, notes = applied(saved, experiment.document, arguments.same_layout)
        experiment.edit(lambda _: document, "Apply the saved experiment")
        _say(*notes)
    problems: dict[object, None] = {}
    for tube in tqdm(experiment.tubes(), "Counting", len(experiment.document.samples), unit="tube"):
        problems |= {row["note"]: None for row in count_rows(tube).values() if row["count"] is None}
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, content in _tables(experiment):
        _write(arguments.output / name, content)
    if (figure := experiment.document.figure).items:
        with progress_bar("Figure"):
            sheet, parts = describe_figure(experiment)
        printed = print_sheet(sheet, figure.output.but(file_format=arguments.format), Display())
        _write(arguments.output / f"figure.{arguments.format}", printed.content)
        _write(arguments.output / "legend.txt", f"{sheet.legend}\n".encode())
        _say(*printed.warnings)
        problems |= dict.fromkeys(undrawn(figure, parts))
    else:
        _say("The saved experiment has no figure.")
    if problems:  # everything else is written
        raise FlowvizError("\n".join(shortened(str(problem), 500) for problem in problems))


def _saved_document(path: Path) -> Document:
    """Without unpacking any events that were saved with it."""
    try:
        with zipfile.ZipFile(path) as saved, saved.open(MANIFEST) as file, TemporaryDirectory() as folder:
            (copy := Path(folder, MANIFEST)).write_bytes(file.read(MAX_MANIFEST_BYTES + 1))
            return read_manifest(copy)
    except (zipfile.BadZipFile, KeyError):
        raise FlowvizError(
            f"{path.name} is not a saved experiment. Give that first, and the tubes next."
        ) from None


def _tables(experiment: Experiment) -> Iterator[tuple[str, bytes]]:
    """The saved tables or, if there are none, the one that the Results page suggests."""
    gatherer = Gatherer(experiment.roster)
    for number, table in enumerate(experiment.document.tables or [suggest_table(gatherer)], start=1):
        title = f"-{file_stem(table.title)}" if table.title else ""
        with progress_bar(f"Table {number}"):
            content = excel_safe_csv(work_out(gatherer, table).wide())
        yield f"table-{number}{title}.csv", content


def _write(path: Path, content: bytes) -> None:
    write_output(path, content)
    print(path)


def _say(*texts: str) -> None:
    """Not on stdout, which lists the files written and nothing else."""
    for line in "\n".join(texts).splitlines():
        print(shortened(line, 500), file=sys.stderr)
