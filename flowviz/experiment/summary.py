"""What became of the files that arrived together, in a few lines."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from flowviz.experiment.document import Document
from flowviz.experiment.routing import Fate, Line

_MOST_NAMES = 6


def summarise(lines: Sequence[Line]) -> list[Line]:
    """With the files that shared a fate on one line: samples by folder, and those left out by reason."""
    groups: dict[tuple[Fate, str, str], list[str]] = {}
    for line in lines:
        path = PurePosixPath(line.name)
        folder = "/".join(path.parts[:-1]) if line.fate == "added" else ""
        groups.setdefault((line.fate, line.text, folder), []).append(path.name)
    merged = []
    for (fate, text, folder), names in groups.items():
        if text:
            merged.append(Line(listed(names), fate, text))
        else:
            samples = counted(len(names), "sample") + (f" from {folder}" if folder else "")
            merged.append(Line(samples, fate, "Added." if fate == "added" else "Found, as saved."))
    return sorted(merged, key=lambda line: (line.fate in ("left out", "broken"), line.fate == "used"))


def missing_files(document: Document) -> str:
    """A sentence that names the files that a saved experiment still lacks. Empty if there are none."""
    names = [each.file.name for each in document.awaited]
    return f"Missing {counted(len(names), 'file')}: {listed(names)}." if names else ""


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")
