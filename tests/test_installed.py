"""The product as a user installs it, away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.page import Page
from tests.samples import write_t_cells

ROOT = Path(__file__).resolve().parents[1]


def run(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_the_whole_page_and_draws(source, tab, tmp_path):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists() and shutil.which("git"):
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package)
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert run(sys.executable, "-c", "import flowviz; print(flowviz.__file__)", **away).startswith(str(site))
    command = next(site.glob("bin/flowviz*"))

    run(command, "plot", write_t_cells(tmp_path / "tube.fcs"), "-o", "maps.svg", **away)
    assert "CD4 FITC-A" in (tmp_path / "maps.svg").read_text(encoding="utf-8")

    serving = [command, "--port", "0", "--no-browser", "--data-dir", "data"]
    with subprocess.Popen(serving, stdout=subprocess.PIPE, text=True, **away) as server:
        try:
            page = Page(tab).without_surface().open(re.search(r"http\S+", server.stdout.readline())[0])
            assert len(page.trace("map-probability", "contours")["x"]) > 500
            assert page.find("#sidebar").rect["width"] == 300  # so the styles came too
            assert page.errors() == []
        finally:
            server.terminate()


def test_importing_the_library_loads_no_heavy_package():
    loaded = run(
        sys.executable, "-c", "import sys; from flowviz import *; print(*sys.modules)", cwd=ROOT
    ).split()
    assert {"dash", "flask", "matplotlib", "pandas", "plotly"}.isdisjoint(loaded)


def test_starting_the_dashboard_leaves_slow_imports_for_later():
    loaded = run(
        sys.executable, "-c", "import sys, flowviz.web.worker; print(*sys.modules)", cwd=ROOT
    ).split()
    assert {"matplotlib", "pandas", "polars", "scipy.ndimage", "scipy.special"}.isdisjoint(loaded)
