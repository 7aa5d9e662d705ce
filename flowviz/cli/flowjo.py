"""`flowviz flowjo`: a workspace's saved counts beside ours."""

import argparse
from pathlib import Path

from flowviz.cli.files import input_paths, write_output
from flowviz.experiment.flowjo.report import Status, report_csv, report_rows, summary
from flowviz.experiment.opening import open_experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", help="a .wsp and any files, or a folder, zip or .acs with both")
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="write the whole report here")


def run(arguments: argparse.Namespace) -> None:
    experiment = open_experiment(input_paths(arguments.sources, arguments.output))
    rows = report_rows(experiment.document, experiment.tube)
    print(experiment.report)
    for row in rows:
        if row.status is not Status.MISSING:
            theirs, ours = ("none" if each is None else f"{each:,}" for each in (row.flowjo_count, row.count))
            counts = f"FlowJo {theirs}, flowviz {ours}, {row.status}."
            print(f"{row.sample}: {row.population}: {counts} {row.explanation}".rstrip())
    print(summary(rows))
    if arguments.output:
        write_output(arguments.output, report_csv(rows))
