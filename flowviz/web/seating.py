"""Which worker serves each browser.

A worker runs Python on one core at most, so the browsers must be dealt out evenly. A hash alone gives one of
two workers thirteen or more of twenty browsers one time in four.
"""

import time
import zlib
from collections import Counter
from multiprocessing.sharedctypes import RawArray

SEATS = 4096  # two sessions that hash to one seat just share a worker
IDLE_SECONDS = 600  # a browser that is quiet for longer gives up its seat


class Seating:
    """In memory that the workers share.

    It has no lock, which a killed worker could leave held. A race costs only some repeated work.
    """

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._worker_at, self._seen_at = RawArray("i", SEATS), RawArray("d", SEATS)

    def worker_for(self, session: str) -> int:
        """The same as last time, or for a new session the one with the fewest."""
        seat, now = zlib.crc32(session.encode()) % SEATS, time.time()
        if now - self._seen_at[seat] > IDLE_SECONDS:
            seats = zip(self._worker_at[:], self._seen_at[:], strict=True)
            taken = Counter(worker for worker, seen in seats if now - seen <= IDLE_SECONDS)
            self._worker_at[seat] = min(range(self._workers), key=taken.__getitem__)
        self._seen_at[seat] = now
        return int(self._worker_at[seat])
