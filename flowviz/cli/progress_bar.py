"""Shows how far a step of a command has come."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from flowviz.progress import reporting

QUIET_SECONDS = 1.0  # a shorter step shows nothing


@contextmanager
def progress_bar(title: str) -> Iterator[None]:
    """On stderr, for the work that is done within the block."""
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    pause = 0.1 if sys.stderr.isatty() else 2  # a log keeps every update
    with (
        tqdm(
            desc=title,
            total=1,
            leave=False,
            mininterval=pause,
            miniters=0,
            bar_format=layout,
            delay=QUIET_SECONDS,
        ) as bar,
        reporting(lambda done: bar.update(min(done, 1) - bar.n)),
    ):
        yield
