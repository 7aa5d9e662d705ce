"""Sets up flowviz's own environment in .venv, then runs something in it. Needs only Python.

python run.py               the dashboard; any `flowviz` command or flag may follow
python run.py test          the tests; pytest's flags may follow
python run.py lint          ruff, mypy, import-linter and, with Node.js, oxlint
python run.py setup         only installs what the tests and lint need
python run.py benchmarks    the benchmarks, beside their peers; names may follow
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
OXLINT = "oxlint@1.20.0"


def install(*extras: str) -> None:
    """Install the project with these extras, unless that was done since pyproject.toml last changed."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    receipts = [ENVIRONMENT / f"installed-{extra}.toml" for extra in extras or ["app"]]
    if all(receipt.exists() and receipt.read_bytes() == wanted for receipt in receipts):
        return
    print("Setting up in .venv. This takes a minute or two, once.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True)
    target = f".[{','.join(extras)}]" if extras else "."
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT, check=True)
    for receipt in receipts:
        receipt.write_bytes(wanted)


def install_browser() -> None:
    """As root on Debian, take its Chromium. Anywhere else, Selenium finds Chrome or downloads its own."""
    as_root = sys.platform == "linux" and os.geteuid() == 0
    if as_root and not shutil.which("chromedriver") and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(
            ["apt-get", "install", "-y", "-qq", "chromium", "chromium-driver"], env=quiet, check=False
        )


def main(words: list[str]) -> None:
    name, rest = (words[0], words[1:]) if words else ("", [])
    if name == "setup":
        install("lint", "test")
        return
    npx = shutil.which("npx")
    tasks = {
        # With three at a time on two cores, a starved browser can seem to be at rest.
        "test": [[PYTHON, "-m", "pytest", "--numprocesses=2", "--maxschedchunk=1", *rest]],
        "lint": [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [str(PROGRAMS / "lint-imports")],
            *([[npx, "--yes", OXLINT, "--deny-warnings", "assets"]] if npx else []),
        ],
        "benchmarks": [[PYTHON, "-m", "benchmarks", *rest]],
    }
    install(*([name] if name in tasks else []))
    if name == "test":  # side by side, the tests would lose time to each other's idle, spinning threads
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if name in ("test", "benchmarks"):
        install_browser()
    for command in tasks.get(name, [[PYTHON, str(ROOT / "app.py"), *words]]):
        subprocess.run(command, cwd=ROOT if name in tasks else None, check=True)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python gets to see)
        sys.exit("flowviz needs Python 3.11 or newer.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
