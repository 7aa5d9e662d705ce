"""The image, checked without a Docker engine: its steps are replayed in a folder of their own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from string import Template

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from flowviz.cli.serve import SETTINGS
from tests.server.lab import PATIENCE, ROOT, User, free_port, own_environment, tube, wait_until

SYSTEM_PYTHON = Path("/usr/bin/python3")  # which, unlike one under /root, any user can run
IMAGE_PATHS = re.compile(r"(?<![\w/.])(?=/(opt|src|data|tmp)\b)")


def instructions():
    text = re.sub(r"^#.*\n|\\\n", "", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE)
    return [line.split(None, 1) for line in text.splitlines() if line]


@pytest.mark.parametrize("python", ["3.11", re.search(r"3\.\d+", instructions()[0][1])[0]])
def test_the_pins_satisfy_the_projects_dependencies(python):
    pins = {}
    for pin in map(Requirement, (ROOT / "requirements.txt").read_text().splitlines()):
        [exact] = pin.specifier
        assert exact.operator == "=="
        if not pin.marker or pin.marker.evaluate(
            {"python_version": python, "python_full_version": f"{python}.0"}
        ):
            pins[canonicalize_name(pin.name)] = exact.version
    for wanted in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        pinned = pins.get(canonicalize_name(wanted.name))
        assert pinned, f"{wanted} is not in requirements.txt: docs/server.md says how to regenerate it"
        assert pinned in wanted.specifier


def test_compose_passes_on_every_setting_that_the_image_leaves_open():
    def named_in(file):
        return set(re.findall(r"FLOWVIZ_(\w+)", (ROOT / file).read_text()))

    assert named_in("compose.yaml") == {name.upper() for name in SETTINGS} - named_in("Dockerfile")


@pytest.fixture
def root():
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("needs root on Linux, to run the server as the image's user")
    fit = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"
    if (
        not SYSTEM_PYTHON.exists()
        or subprocess.run([SYSTEM_PYTHON, "-c", fit], capture_output=True).returncode
    ):
        pytest.skip(f"needs {SYSTEM_PYTHON}, 3.11 or newer, with venv")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        for folder, mode in [(".", 0o755), ("bin", 0o755), ("tmp", 0o1777)]:
            Path(name, folder).mkdir(exist_ok=True)
            Path(name, folder).chmod(mode)
        Path(name, "bin", "python").symlink_to(SYSTEM_PYTHON)
        yield Path(name)


def replay(root):
    """Carry out each instruction, with the image's paths moved under `root`. Returns how to run it."""
    context = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    # The installer keeps this machine's settings, such as its index. Skipping bytecode halves its time.
    installer = {k: v for k, v in own_environment().items() if not k.startswith("PYTHON")} | {
        "PIP_COMPILE": "0"
    }
    image = {"env": {"PATH": f"{root}/bin:/usr/bin:/bin"}, "cwd": root}
    commands = {}
    for word, original in instructions():
        text = IMAGE_PATHS.sub(str(root), original)
        if word == "ENV":
            image["env"] |= dict(
                p.split("=", 1) for p in shlex.split(Template(text).substitute(image["env"]))
            )
        elif word == "WORKDIR":
            image["cwd"] = Path(text)
            image["cwd"].mkdir(exist_ok=True)
        elif word == "COPY":
            *sources, target = text.split()
            for source in sources:
                assert source in context
                if (ROOT / source).is_dir():
                    shutil.copytree(
                        ROOT / source, image["cwd"] / target, ignore=shutil.ignore_patterns("__pycache__")
                    )
                else:
                    shutil.copy(ROOT / source, image["cwd"] / target)
        elif word == "RUN":
            subprocess.run(
                text, shell=True, check=True, umask=0o022, **image | {"env": installer | image["env"]}
            )
        elif word == "USER":
            image["user"], image["group"] = map(int, text.split(":"))
            image["extra_groups"] = []
        elif word in ("CMD", "HEALTHCHECK"):
            commands[word] = json.loads(text[text.index("[") :])
        else:
            assert word in ("FROM", "VOLUME", "EXPOSE"), f"The replay does not know {word}"
    return commands, image


def test_the_images_steps_and_command_give_a_working_server(root):
    commands, image = replay(root)
    image["env"]["FLOWVIZ_PORT"] = str(port := free_port())

    def is_healthy():
        return (
            subprocess.run(commands["HEALTHCHECK"], capture_output=True, timeout=PATIENCE, **image).returncode
            == 0
        )

    assert not is_healthy()
    log = root / "log"
    with (
        log.open("wb") as file,
        subprocess.Popen(commands["CMD"], stdout=file, stderr=file, **image) as server,
    ):
        try:
            wait_until(lambda: server.poll() is not None or is_healthy())
            assert server.poll() is None, log.read_text()
            assert psutil.Process(server.pid).uids().effective != 0
            url = f"http://127.0.0.1:{port}/"
            assert User(url).post("uploads/local", json={"size": 1}).status_code == 401
            user = User(url, re.search(r"password is (\S+)", log.read_text())[1]).begin()
            assert "assets/scripts/transfer.js" in user.get("").text
            sample_id = user.open(tube())
            assert len(user.paint("draw-maps")["plots"]) == 4
            assert user.get(user.run("save-figure")["download"]["href"]).content.startswith(b"%PDF")
            assert list((root / "data").rglob(sample_id))
        finally:
            server.terminate()
        assert server.wait(10) == 0  # as long as Docker waits
    assert "Traceback" not in log.read_text()
