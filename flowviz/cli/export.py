"""`flowviz export`: a population's events as FCS or CSV, or a whole experiment as one file."""

import argparse
from pathlib import Path

from flowviz.cli.files import input_paths
from flowviz.cli.progress_bar import progress_bar
from flowviz.errors import FlowvizError
from flowviz.experiment.opening import open_experiment
from flowviz.experiment.saving import ENDING


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "sources",
        nargs="+",
        help="a folder, zip or saved experiment, or files: tubes, gates, sheets, a matrix",
    )
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        help=f".fcs or .csv for one tube, .zip for all, {ENDING}, or .wsp for FlowJo",
    )
    add("--population", help="its path or name (default: all events)")
    add("--sample", help="the tube to export, where there are several")
    add(
        "--all-keywords", action="store_true", help="keep keywords that may be personal, such as the operator"
    )
    add("--without-events", action="store_true", help=f"leave the tubes' files out of a {ENDING} file")


def run(arguments: argparse.Namespace) -> None:
    output, saves = arguments.output, arguments.output.suffix.lower() == ENDING
    is_flowjo, chooses = output.suffix.lower() == ".wsp", arguments.population or arguments.sample
    if (chooses and (saves or is_flowjo)) or (arguments.without_events and not saves):
        raise FlowvizError(
            f"--population and --sample are for .fcs, .csv and .zip, and --without-events for {ENDING}."
        )
    with progress_bar("Opening"):
        experiment = open_experiment(input_paths(arguments.sources, output))
    print(experiment.report)
    with progress_bar("Writing"):
        if saves:
            experiment.save(output, events=not arguments.without_events)
        elif is_flowjo:
            experiment.export_flowjo(output)
        else:
            experiment.export_events(output, arguments.population, arguments.sample, arguments.all_keywords)
    print(f"Wrote {output}")
