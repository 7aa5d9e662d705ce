"""One measured parameter of a sample."""

import re
from dataclasses import dataclass
from typing import Literal

LONGEST_READ = 200  # characters of a name or label that are searched for markers, dyes and the like
_TIME_NAME = re.compile(r"(?<![a-z])time(?![a-z])|^hdr-t$|^timestamp$", re.IGNORECASE)


@dataclass(frozen=True)
class Channel:
    """One measured parameter. `index` identifies it: names and labels may repeat."""

    index: int
    name: str
    label: str = ""
    top: float | None = None  # the top of the instrument's range, as a scale value
    log_floor: float | None = None  # the scale value of a stored 0, for log-amplified integers
    is_time: bool = False
    stored_as_log: bool = False  # floats that hold logarithms
    preferred_scale: Literal["linear", "log"] | None = None  # the file's own hint
    file_label: str | None = None  # kept here while a marker that the user named is the label


def names_time(name: str) -> bool:
    """Whether a channel name means the clock: "Time" and "TIME2" do, "Lifetime" does not."""
    return bool(_TIME_NAME.search(name)) and "flight" not in name.lower()
