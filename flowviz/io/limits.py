"""The largest input that flowviz opens. Each limit is checked before the memory it guards is taken."""

from flowviz.errors import FlowvizError

MAX_FILE_BYTES = 4 * 2**30
MAX_EVENTS = 100_000_000
MAX_CHANNELS = 1_000
MAX_DATASETS = 2_000  # a 1,536-well plate fits
MAX_KEYWORD_BYTES = 32 * 2**20
MAX_KEYWORDS = 200_000  # in one dataset
MAX_MATRIX_BYTES = 2**20  # 200 detectors at full precision
MAX_TABLE_BYTES = 8 * 2**30  # once parsed, at 8 bytes a cell
MAX_ZIP_MEMBERS = 2_000
MAX_ZIP_BYTES = 16 * 2**30  # all members together, expanded
MAX_ZIP_RATIO = 200  # mostly-zero mass cytometry shrinks about tenfold; a zip bomb, a thousandfold


def check(count: int, limit: int, unit: str, advice: str) -> None:
    """Refuse a `count` of `unit` that is past `limit`."""
    if count > limit:
        raise FlowvizError(f"It has {count:,} {unit}, and the limit is {limit:,}. {advice}")


def check_bytes(count: int) -> None:
    check(count, MAX_FILE_BYTES, "bytes", "Export fewer events or channels.")


def check_shape(n_events: int, n_channels: int) -> None:
    check(n_channels, MAX_CHANNELS, "channels", "Export fewer channels.")
    check(n_events, MAX_EVENTS, "events", "Export fewer events.")
