"""Whether a loopback connection comes from the user who runs this server. If nothing tells, it does not."""

import os
import socket
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIEnvironment

_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_last_clients: deque[int] = deque(maxlen=8)  # processes, which are looked at first


def is_from_this_user(environ: WSGIEnvironment) -> bool:
    if "REMOTE_PORT" not in environ:
        return "SERVER_SOFTWARE" not in environ  # no server at all, but a call within this process
    ports = int(environ["REMOTE_PORT"]), int(environ["SERVER_PORT"])
    # A look takes milliseconds, so it is remembered for the connection. Its ports are not enough to know
    # it by, since another user may get them next; waitress gives each connection a function of its own.
    connection = environ.get("waitress.client_disconnected")
    return _is_own_remembered(connection, *ports) if connection else _is_own(*ports)


def can_tell_users_apart() -> bool:
    """Tries it on a connection of this process to itself."""
    with (
        suppress(OSError),
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as client,
    ):
        return _is_own(client.getsockname()[1], listener.getsockname()[1])
    return False


@lru_cache(maxsize=64)
def _is_own_remembered(_connection: object, client_port: int, server_port: int) -> bool:
    return _is_own(client_port, server_port)


def _is_own(client_port: int, server_port: int) -> bool:
    look = _is_own_in_linux_tables if sys.platform == "linux" else is_held_by_own_process
    return look(client_port, server_port)


def _is_own_in_linux_tables(client_port: int, server_port: int) -> bool:
    """Root counts too, since it can read the files anyway."""
    ends = (f":{client_port:04X}", f":{server_port:04X}")
    users = set()
    for table in _TABLES:
        with suppress(OSError):
            for line in table.read_text().splitlines()[1:]:
                _, local, remote, _, _, _, _, user, _, inode, *_ = line.split()
                if (local[-5:], remote[-5:]) == ends and inode != "0":  # a closed socket is listed as root's
                    users.add(int(user))
    return bool(users) and users <= {0, os.geteuid()}


def is_held_by_own_process(client_port: int, server_port: int) -> bool:
    """Windows and macOS show a user the connections of that user's own processes."""
    import psutil  # late, since Linux does not need it

    def is_it(connection: Any) -> bool:
        local, remote = connection.laddr, connection.raddr
        return bool(remote) and (local.port, remote.port) == (client_port, server_port)

    def candidates() -> Iterator[int]:
        yield from tuple(_last_clients)
        if sys.platform == "win32":  # which reads its whole table anew for each process that is asked
            yield from (each.pid for each in psutil.net_connections("tcp") if each.pid and is_it(each))
        else:
            yield from psutil.pids()

    user = psutil.Process().username()
    for pid in candidates():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.username() == user and any(map(is_it, process.net_connections("tcp"))):
                if pid not in _last_clients:
                    _last_clients.appendleft(pid)
                return True
    return False
