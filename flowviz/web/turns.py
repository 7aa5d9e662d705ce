"""Who goes first in a busy server."""

import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

PATIENCE = 2.5  # seconds without asking, after which a place in the queue is lost


class Turns:
    """A queue for work that browsers poll for, so waiting holds no thread.

    It lets in up to `at_once` at a time, in the order in which they first asked.
    """

    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self.working: set[Hashable] = set()
        self._last_asked: dict[Hashable, float] = {}  # of those who wait, in order
        self._lock = threading.Lock()

    def ask(self, who: Hashable) -> int:
        """0 if it is now the turn of `who`, which must `finish`. Otherwise, how many are ahead."""
        with self._lock:
            if who in self.working:
                return 1
            now = self._last_asked[who] = time.monotonic()
            self._last_asked = {key: at for key, at in self._last_asked.items() if now - at <= PATIENCE}
            ahead = len(self.working) + list(self._last_asked).index(who)
            if ahead >= self.at_once:
                return ahead
            del self._last_asked[who]
            self.working.add(who)
            return 0

    def finish(self, who: Hashable) -> None:
        with self._lock:
            self.working.discard(who)

    def give_up(self, who: Hashable) -> None:
        """Leave the queue."""
        with self._lock:
            self._last_asked.pop(who, None)


class RightOfWay:
    """Lets work that someone is watching for go before work that can wait, but for no more than `seconds`."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._urgent = 0
        self._changed = threading.Condition()

    @contextmanager
    def passing(self, urgent: bool) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: urgent or not self._urgent, self.seconds)
            self._urgent += urgent
        try:
            yield
        finally:
            with self._changed:
                self._urgent -= urgent
                self._changed.notify_all()


class Waiting(Exception):  # noqa: N818 (it is no error)
    """It is not this work's turn yet. Ask again."""

    def __init__(self, ahead: int) -> None:
        super().__init__(f"Waiting its turn, with {ahead} ahead")
