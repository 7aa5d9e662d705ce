"""The files that a command is given."""

import argparse
import glob
from pathlib import Path

from flowviz.errors import FlowvizError
from flowviz.experiment.names import natural_order


def input_paths(patterns: list[str], *outputs: Path | None) -> list[Path]:
    """The inputs, none of which an output may replace. Windows shells leave wildcards to the program."""
    paths = []
    for pattern in patterns:
        matches = [] if Path(pattern).exists() else sorted(glob.glob(pattern), key=natural_order)  # noqa: PTH207
        paths += [Path(each) for each in matches or [pattern]]
    for output in filter(None, outputs):
        if output.resolve() in [path.resolve() for path in paths]:
            raise FlowvizError(f"The output {output.name!r} is one of the inputs. Give it another name.")
    return paths


def has_workspace(paths: list[Path], arguments: argparse.Namespace) -> bool:
    """Whether the `paths` are a FlowJo workspace and its files, whose matrices and datasets it decides."""
    found = any(path.suffix.lower() in (".wsp", ".acs") for path in paths)
    if found and (arguments.matrix or arguments.dataset):
        raise FlowvizError("A FlowJo workspace has its own matrices and datasets. Leave out those options.")
    return found


def write_output(path: Path, content: bytes) -> None:
    """Write a result, or refuse in words that name the file."""
    try:
        path.write_bytes(content)
    except OSError as error:
        raise FlowvizError(f"Cannot write {path}. {error.strerror or 'The system refused'}.") from None
