"""Which user of this computer is at the other end of a loopback connection. Only Linux tells."""

import os
import sys
from pathlib import Path

_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_LISTENING = "0A"


def is_another_user(client_port: int, server_port: int) -> bool:
    """Root does not count, since it can read the files anyway."""
    if sys.platform != "linux":
        return False
    ends = (f":{client_port:04X}", f":{server_port:04X}")
    for table in filter(Path.exists, _TABLES):
        for line in table.read_text().splitlines()[1:]:
            _, local, remote, state, _, _, _, user, *_ = line.split()
            if (
                (local[-5:], remote[-5:]) == ends
                and state != _LISTENING
                and int(user) not in (0, os.geteuid())
            ):
                return True
    return False
