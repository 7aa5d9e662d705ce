"""`flowviz serve`: the dashboard."""

import argparse
from pathlib import Path

from platformdirs import user_data_path

from flowviz.web.server import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1")
    add("--port", type=int, default=8050)
    add(
        "--data-dir",
        type=Path,
        default=user_data_path("flowviz", appauthor=False),
        help="where uploads are kept",
    )
    add("--no-browser", action="store_true", help="do not open a browser")


def run(arguments: argparse.Namespace) -> None:
    serve(arguments.host, arguments.port, arguments.data_dir, not arguments.no_browser)
