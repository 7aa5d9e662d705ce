"""`flowviz serve`: the dashboard."""

import argparse
import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from platformdirs import user_data_path

from flowviz.web.config import SHARED_QUOTA_GB, USUAL_PORT, Config
from flowviz.web.server import serve

SETTINGS: dict[str, tuple[Callable[[str], object], str]] = {
    "host": (str, "the address to listen at; any but loopback needs the lab password (default: 127.0.0.1)"),
    "port": (int, f"default: {USUAL_PORT} or, on your own computer, the next that is free"),
    "data_dir": (Path, "where samples and views are kept"),
    "password": (str, "the lab password; the variable keeps it out of the list of processes"),
    "public_url": (str, "the address at a reverse proxy, such as https://lab.example.org/flowviz/"),
    "quota_gb": (float, f"room for each workspace, 0 for no limit (default: {SHARED_QUOTA_GB:g} if shared)"),
    "expire_days": (float, "delete a workspace that nobody has opened for this long (default: never)"),
    "workers": (int, "the number of processes (default: 2 if shared, or else 1)"),
    "cache_mb": (int, f"memory for cached results, over all workers (default: {Config.cache_mb})"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Each flag has a variable too: --data-dir is FLOWVIZ_DATA_DIR. The flag wins."
    for name, (kind, purpose) in SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, default=_variable(name), help=purpose)
    no_browser = (_variable("no_browser") or "0").lower() not in ("0", "false", "no")
    parser.add_argument("--no-browser", action="store_true", default=no_browser, help="do not open a browser")


def run(arguments: argparse.Namespace) -> None:
    given = {field.name: getattr(arguments, field.name) for field in fields(Config)}
    config = Config(**{name: value for name, value in given.items() if value is not None})
    serve(arguments.data_dir or user_data_path("flowviz", appauthor=False), config, not arguments.no_browser)


def _variable(name: str) -> str | None:
    """An empty one counts as unset, since that is what Compose passes on for one that is."""
    return os.environ.get(f"FLOWVIZ_{name.upper()}") or None
