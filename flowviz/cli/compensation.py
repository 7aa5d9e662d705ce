"""The commands' choice of a matrix, and what they say about the compensation in force."""

import argparse
from collections.abc import Callable
from pathlib import Path

from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import read_spillover

_FILES_OWN = "file"


def add_matrix_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--matrix",
        metavar="CSV",
        help=f"compensate or unmix with this matrix; '{_FILES_OWN}' applies each file's own even where its "
        "values look already compensated",
    )


def matrix_setter(choice: str | None) -> Callable[[Sample], Sample]:
    """What puts a sample under the matrix that `--matrix` names. A matrix file is read once, now."""
    if choice is None:
        return lambda sample: sample
    if choice == _FILES_OWN:
        return _under_file_matrix
    content = Path(choice).read_bytes()
    return lambda sample: sample.with_spillover(read_spillover(content, sample))


def _under_file_matrix(sample: Sample) -> Sample:
    if sample.file_matrix is None:
        raise FlowvizError(f"{sample.name} has no matrix to apply. {sample.compensation_note}")
    return sample.with_spillover(sample.file_matrix)
