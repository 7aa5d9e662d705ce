"""`flowviz modes`: the Modes page's table, without a browser."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from flowviz.analysis.cache import forget
from flowviz.analysis.modes import Summary, as_channels_are_added, channels_of, search_modes
from flowviz.analysis.settings import ModeSearch
from flowviz.cli.compensation import add_matrix_argument, matrix_setter
from flowviz.cli.files import has_workspace, input_paths, write_output
from flowviz.cytometry.matrix_choice import compensate, compensation_state
from flowviz.cytometry.sample import Sample
from flowviz.density.modes import RULES
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.experiment.opening import open_experiment
from flowviz.figures import modes as described
from flowviz.figures.description import shortened
from flowviz.io import read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE")
    add("-o", "--output", type=Path, metavar="modes.csv", help="also save the modes of all the files as CSV")
    add(
        "--channels",
        nargs="+",
        metavar="CHANNEL",
        help="markers, names or positions from 0 (default: stains)",
    )
    add("--dataset", type=int, default=0, help="which dataset of the file, counting from 0")
    add("--uncompensated", action="store_true")
    add_matrix_argument(parser)
    add("--rule", choices=RULES, default="dip", help="; ".join(f"{k}: {v.lower()}" for k, v in RULES.items()))
    add("--bins", type=int, help="bins per variable")
    add("--threshold", type=int, help="only bins with more events than this are examined")
    add("--top", type=int, help="how many of the fullest bins are examined")
    add("--steps", action="store_true", help="also print modes and bins as the channels are added")


def run(arguments: argparse.Namespace) -> None:
    if arguments.output and arguments.output.suffix.lower() != ".csv":
        raise FlowvizError(f"The output {arguments.output.name!r} must end in .csv.")
    paths = input_paths(arguments.files, arguments.output)
    rows, failed, with_matrix = [], 0, matrix_setter(arguments.matrix)
    sources: list[Tube | Path] = list(
        open_experiment(paths).tubes() if has_workspace(paths, arguments) else paths
    )
    if not sources:
        raise FlowvizError("None of the workspace's files was found.")
    for source in sources:
        try:
            if isinstance(source, Tube):
                rows += _report(compensate(source.sample, source.compensation), arguments)
            else:
                rows += _report(with_matrix(read(source, arguments.dataset)), arguments)
        except (FlowvizError, OSError) as error:
            if len(sources) == 1:
                raise
            failed += 1
            print(f"flowviz: {source.name}: {error}", file=sys.stderr)
    if arguments.output and rows:
        write_output(arguments.output, described.spreadsheet(rows))
    if failed:
        raise FlowvizError(f"{failed} of {len(sources)} files could not be searched.")


def _report(sample: Sample, arguments: argparse.Namespace) -> list[dict[str, object]]:
    search = ModeSearch(
        compensation="none" if arguments.uncompensated else "file",
        channels=arguments.channels and tuple(sample.channel(word).index for word in arguments.channels),
        **{name: getattr(arguments, name) for name in ("rule", "bins", "threshold", "top")},
    )
    summary = search_modes(sample, search).summary
    print(shortened(f"{sample.name}: {described.headline(summary)}", 500))
    print(shortened(f"Channels: {', '.join(summary.markers)}", 5000))
    state = compensation_state(sample, search.compensation, channels_of(sample, search))
    print(shortened(f"Compensation: {state}", 5000), end="\n\n")
    _print_table([["Mode", "Events", "Share", "Stability", "Phenotype"], *_mode_rows(summary)])
    if arguments.steps:
        steps = described.step_rows(summary, as_channels_are_added(sample, search))
        _print_table([[*row[1:], row[0]] for row in (described.STEP_HEADINGS, *steps)])
    forget(sample)
    return [
        row | {"Compensation": str(state)} for row in described.spreadsheet_rows(sample.name, "", summary)
    ]


def _mode_rows(summary: Summary) -> list[list[str]]:
    def size(count: int) -> list[str]:
        return [f"{count:,}", described.share_text(count, summary)]

    rows = [
        [str(index + 1), *size(mode.count), f"{100 * mode.stability:.0f} %", summary.phenotype(index, True)]
        for index, mode in enumerate(summary.modes)
    ]
    return [*rows, ["", *size(summary.background), "", described.background_text(summary)]]


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    """Numbers to the right, then the words. A label's control characters never reach the terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *numbers, words in rows:
        print(*map(str.rjust, numbers, widths), shortened(words, 5000), sep="  ")
    print(flush=True)
