"""Long work, done in a low-priority process of its own so that no request waits for it.

All that is known of a job is in four files in its workspace, so any server process can follow or cancel it:

    asked     touched by each poll; the worker stops when it is gone or old
    progress  the fraction done; when it is gone or old, nobody is working and a poll starts a worker
    result    appears whole, by a rename
    refusal   why there is no result

A task always gives the same bytes, so if two processes start the same job at once, nothing is harmed.
"""

import hashlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from flowviz.analysis import cache
from flowviz.errors import FlowvizError
from flowviz.io.mapping import release_pages
from flowviz.progress import reporting
from flowviz.web.storage.failures import NotSavedError, patiently, refusal_to_save
from flowviz.web.storage.incoming import age
from flowviz.web.storage.records import write_whole
from flowviz.web.turns import Turns, Waiting

Task = Callable[[Callable[[float], object]], bytes]
"""Is given a function to call with the fraction done. It must pickle."""

MOST_AT_ONCE = 2  # in one server process, and never two for one workspace
ABANDONED_AFTER = 15.0  # seconds without a poll
DEAD_AFTER = 8.0  # seconds without a sign of life from the worker
BEAT = 0.1
NICER = 10  # on a busy server, a request gets nine times a worker's share of a core
CACHE_BYTES = 384 << 20
KEPT = 24  # results in a workspace; older ones are worked out again if they are wanted
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_LOW_PRIORITY = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)  # Windows has no nice

_turns = Turns(MOST_AT_ONCE)


@dataclass(frozen=True)
class Job:
    workspace: Path
    key: str

    def __post_init__(self) -> None:
        if not re.fullmatch("[0-9a-f]{32}", self.key):
            raise FlowvizError(f"There is no job {self.key[:40]!r}. Reload the page.")

    @property
    def folder(self) -> Path:
        return self.workspace / "jobs"

    @classmethod
    def named(cls, workspace: Path, *description: object) -> Self:
        return cls(workspace, hashlib.sha256(repr(description).encode()).hexdigest()[:32])

    def result(self) -> bytes | None:
        try:
            return patiently(self._file("result").read_bytes)
        except FileNotFoundError:
            return None

    def follow(self, task: Task) -> float:
        """Start the job or keep it going, and return the fraction done. Until its turn, raise `Waiting`."""
        if self._file("result").exists():
            return 1.0
        with suppress(FileNotFoundError):
            refusal = patiently(self._file("refusal").read_bytes).decode()
            _delete(self._file("refusal"))  # asking again tries again
            raise FlowvizError(refusal)
        try:
            self.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(exist_ok=True)
            self._file("asked").touch()
            if age(self._file("progress")) < DEAD_AFTER:
                return self._fraction()
            self._start(task)
            return 0.0
        except OSError as error:
            failure = FlowvizError(f"The server could not start this work: {error.strerror}.")
            raise refusal_to_save(error) or failure from None

    def keep_going(self) -> bool:
        """Keep a running job from being abandoned, without starting one. Returns whether it is running."""
        with suppress(FileNotFoundError):
            os.utime(self._file("asked"))
        return age(self._file("progress")) < DEAD_AFTER and not self._file("result").exists()

    def cancel(self) -> None:
        _delete(self._file("asked"))
        _turns.give_up(self.folder)

    def _file(self, part: str) -> Path:
        return self.folder / f"{self.key}.{part}"

    def _fraction(self) -> float:
        try:
            return int(patiently(self._file("progress").read_bytes) or 0) / 1000
        except FileNotFoundError:
            return 0.0

    def _start(self, task: Task) -> None:
        if ahead := _turns.ask(self.folder):
            raise Waiting(ahead)
        try:
            self._prune()
            self._file("progress").write_bytes(b"")
            threading.Thread(target=self._supervise, args=(pickle.dumps(task),), daemon=True).start()
        except BaseException:
            _turns.finish(self.folder)
            raise

    def _supervise(self, order: bytes) -> None:
        """Outlives the worker, to speak for one that was killed."""
        try:
            with suppress(OSError, NotSavedError):  # a workspace that is gone has nobody to tell
                if not self._run_worker(order):
                    self._refuse("The work stopped early: the server may be short of memory or disk space.")
                    _delete(self._file("progress"))
        finally:
            _turns.finish(self.folder)

    def _run_worker(self, order: bytes) -> bool:
        command = [sys.executable, "-P", "-m", __name__, str(self.workspace), self.key]
        environment = {**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)}
        environment["TMPDIR"] = tempfile.gettempdir()  # the server keeps it on the data volume
        try:
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, env=environment, creationflags=_LOW_PRIORITY
            ) as worker:
                if sys.platform != "win32":
                    os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + NICER)
                worker.communicate(order)
        except OSError:
            return False
        return worker.returncode == 0

    def _prune(self) -> None:
        results = sorted(self.folder.glob("*.result"), key=age)
        litter = [path for path in self.folder.iterdir() if path.suffix != ".result" and age(path) > 3600]
        for path in results[KEPT - 1 :] + litter:
            _delete(path)

    def _refuse(self, reason: str) -> None:
        write_whole(self._file("refusal"), reason.encode())

    def work(self) -> None:
        """The worker. It minds the files itself, so it needs no server to stop it."""
        done, over = [0.0], threading.Event()

        def beat() -> None:
            with suppress(OSError):
                while age(self._file("asked")) < ABANDONED_AFTER:
                    # Overwritten in place, so that a reader never finds it empty.
                    with patiently(lambda: self._file("progress").open("r+b")) as progress:
                        progress.write(b"%03d" % min(1000 * done[-1], 999))
                    release_pages()
                    if over.wait(BEAT):
                        return
                _delete(self._file("progress"))
                os._exit(0)
            os._exit(0 if self._file("result").exists() else 1)  # another process may have finished first

        beating = threading.Thread(target=beat, daemon=True)
        beating.start()
        task: Task = pickle.load(sys.stdin.buffer)
        try:
            write_whole(self._file("result"), task(lambda fraction: done.__setitem__(0, fraction)))
        except FlowvizError as refusal:
            self._refuse(str(refusal))
        over.set()
        beating.join()  # Windows deletes no open file
        _delete(self._file("progress"))


@contextmanager
def within_bounds(progress: Callable[[float], object]) -> Iterator[None]:
    """For a task that passes over each tube once. It needs little cache, and its loops are `tracked`."""
    cache.set_budget(CACHE_BYTES)
    with reporting(progress):
        yield


def clear_jobs(workspace: Path) -> None:
    """Stop a workspace's jobs and delete their results, so that nothing of a removed sample stays."""
    for part in ("asked", "result", "refusal"):
        for path in workspace.glob(f"jobs/*.{part}"):
            _delete(path)


def _delete(path: Path) -> None:
    patiently(lambda: path.unlink(missing_ok=True))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):  # Ctrl+C is meant for the server
        Job(Path(sys.argv[1]), sys.argv[2]).work()
