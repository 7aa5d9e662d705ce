"""Limits password guesses. Each is an empty file, so the count holds across processes and restarts."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

WINDOW = 60  # seconds
MOST_FROM_ONE = 5
MOST_FROM_ALL = 60


def start_guess(folder: Path, client: str) -> Path | None:
    """Count a guess, or return None if it is one too many. Unlink the result if the guess was right.

    It is written before the others are counted, so that guesses sent at once cannot all get through.
    """
    folder.mkdir(mode=0o700, exist_ok=True)
    guess = folder / f"{client}-{secrets.token_hex(8)}"
    guess.touch()
    recent = []
    for path in list(folder.iterdir()):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime > time.time() - WINDOW:
                recent.append(path.name.partition("-")[0])
            else:
                path.unlink()
    if recent.count(client) <= MOST_FROM_ONE and len(recent) <= MOST_FROM_ALL:
        return guess
    guess.unlink()
    return None
