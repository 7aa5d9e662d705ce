"""What the name of a tube says about it as a control."""

import re
from collections.abc import Sequence

from flowviz.cytometry.channel import LONGEST_READ

_UNSTAINED = r"un[-_ ]?(?:stain|label)(?:l?ed)?|no[-_ ]?stain"
# As FACSDiva, SpectroFlo and people name them. "Control" alone is not enough: it is also a treatment.
_SINGLE_STAIN = (
    r"(?<![a-z])(?:compensation|comps?[-_ ]?(?:beads?|controls?|ctrls?)|stained[-_ ]control"
    r"|single[-_ ]?(?:stain|colou?r)(?:ed|s)?|reference[-_ ]?(?:group|controls?))(?![a-z])"
    r"|\((?:beads|cells)\)"
)
_FILLER = re.compile(rf"\.\w{{3}}$|{_SINGLE_STAIN}|(?<![a-z])controls?(?![a-z])|_\d{{3}}(?=\.\w{{3}}$)", re.I)


def names_unstained(name: str) -> bool:
    return bool(re.search(_UNSTAINED, name[:LONGEST_READ], re.IGNORECASE))


def names_control(name: str) -> bool:
    """Whether a tube's or a folder's name says that it is for compensation or unmixing."""
    return names_unstained(name) or bool(re.search(_SINGLE_STAIN, name[:LONGEST_READ], re.IGNORECASE))


def dye_names(names: Sequence[str]) -> list[str]:
    """Tubes' names without what says nothing of the dye: "DR_CD4 BUV805 (Beads).fcs" is "CD4 BUV805"."""
    bare = [_FILLER.sub("", name[:LONGEST_READ]).strip(" -_") or name for name in names]
    while len(set(bare)) > 1 and all("_" in name for name in bare):
        firsts, rests = zip(*(name.split("_", 1) for name in bare), strict=True)
        if len(set(firsts)) > 1 or not all(rests):
            break
        bare = list(rests)
    return bare


def detector_named(name: str, detectors: Sequence[str]) -> int | None:
    """The position of the longest detector name that a tube's name holds as whole words."""
    words = [re.findall(r"[^\W_]+", re.sub(r"[-_.][AH]$", "", each)) for each in detectors]
    patterns = [r"[\W_]*".join(map(re.escape, each)) for each in words]
    found = [
        at
        for at, pattern in enumerate(patterns)
        if pattern and re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", name[:LONGEST_READ], re.IGNORECASE)
    ]
    return max(found, key=lambda at: len("".join(words[at])), default=None)
