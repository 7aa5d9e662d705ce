"""Brings each workspace's requests to one worker, so that its results are cached once and not in each.

A worker that finds another's request waiting on a connection passes it the connection itself. This is
only for speed: any worker can answer any request, and does so wherever a handover is not possible.
"""

import ctypes
import re
import socket
import sys
import time
import zlib
from dataclasses import dataclass, replace
from multiprocessing.sharedctypes import RawArray
from typing import Self

_SEATS = 4096  # workspaces that fall on the same one share a worker
_IDLE_SECONDS = 600
_PEEKED_BYTES = 8192
_WORKSPACE_COOKIE = re.compile(rb"flowviz-session-\w+=([\w-]+)")


@dataclass(frozen=True)
class Handover:
    inboxes: list[tuple[socket.socket, socket.socket]]  # each worker's receiving and sending end
    owners: "ctypes.Array[ctypes.c_uint8]"  # by seat, in memory that the workers share
    last_seen: "ctypes.Array[ctypes.c_double]"
    worker: int = 0

    @classmethod
    def between(cls, workers: int) -> Self | None:
        if sys.platform != "linux":
            return None
        kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
        inboxes = [socket.socketpair(socket.AF_UNIX, kind) for _ in range(workers)]
        return cls(inboxes, RawArray(ctypes.c_uint8, _SEATS), RawArray(ctypes.c_double, _SEATS))

    def for_worker(self, worker: int) -> Self:
        return replace(self, worker=worker)

    @property
    def inbox(self) -> socket.socket:
        return self.inboxes[self.worker][0]

    def pass_on(self, connection: socket.socket) -> bool:
        """Call between requests. True if another worker now has the connection."""
        try:
            cookie = _WORKSPACE_COOKIE.search(connection.recv(_PEEKED_BYTES, socket.MSG_PEEK))
            if cookie is None or (owner := self.owner_of(cookie[1])) == self.worker:
                return False
            socket.send_fds(self.inboxes[owner][1], [b"."], [connection.fileno()])
        except OSError:
            return False
        return True

    def take(self) -> list[socket.socket]:
        return [socket.socket(fileno=descriptor) for descriptor in socket.recv_fds(self.inbox, 1, 1)[1]]

    def owner_of(self, key: bytes) -> int:
        """A newcomer goes to the worker with the fewest users. A race costs at most one more handover."""
        seat, now = zlib.crc32(key) % _SEATS, time.time()
        since = now - _IDLE_SECONDS
        if self.last_seen[seat] < since:
            active = [owner for owner, seen in zip(self.owners, self.last_seen, strict=True) if seen >= since]
            self.owners[seat] = min(range(len(self.inboxes)), key=active.count)
        self.last_seen[seat] = now
        return int(self.owners[seat])
