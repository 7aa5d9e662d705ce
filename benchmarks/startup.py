"""Importing the library, and starting the dashboard, each beside the least that it could cost."""

import subprocess
import sys
import tempfile
import time
from functools import partial

import requests

from benchmarks.report import milliseconds, table
from tests.server.lab import ROOT, free_port

USUAL = "from flowviz import read, estimate, contour_map"
EMPTY_APP = """
import sys
from dash import Dash, html
app = Dash(__name__)
app.layout = html.Div()
app.run(port=int(sys.argv[-1]))
"""


def python(code: str) -> None:
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def until_first_page(*words: str) -> None:
    """The page and its layout, which is all that an empty app has to send."""
    port, session = free_port(), requests.Session()
    session.trust_env = False
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *words, str(port)], cwd=ROOT, **quiet) as process:
        while process.poll() is None:
            try:
                for path in ("", "_dash-layout"):
                    session.get(f"http://127.0.0.1:{port}/{path}", timeout=30).raise_for_status()
                return process.kill()
            except requests.ConnectionError:
                time.sleep(0.01)
    raise RuntimeError("The server stopped before it answered.")


def main() -> None:
    importing = milliseconds(partial(python, "import flowviz"), 9)
    with tempfile.TemporaryDirectory() as folder:
        starting = milliseconds(
            partial(until_first_page, "app.py", "--no-browser", "--data-dir", folder, "--port"), 7
        )
    cases = [
        ("`import flowviz`", importing, "`import numpy, scipy`", partial(python, "import numpy, scipy")),
        (
            f"`{USUAL}`",
            milliseconds(partial(python, USUAL), 9),
            "The same",
            partial(python, "import numpy, scipy"),
        ),
        ("Start to first page", starting, "An empty Dash app", partial(until_first_page, "-c", EMPTY_APP)),
    ]
    rows = (
        (name, ours, beside, least := milliseconds(job, 9), ours / least) for name, ours, beside, job in cases
    )
    table(["What", "ms", "Beside", "ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
