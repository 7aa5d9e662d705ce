"""The usual font with only its common characters. A PDF takes it in ten times as fast as the whole font."""

import zlib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties

from flowviz.cytometry.ticks import SUPERSCRIPTS
from flowviz.figures.paper.lettering import USUAL_FONT

_CHARACTERS = "".join(map(chr, range(32, 127))) + SUPERSCRIPTS + "\xa0µ×−–·’‘“”…°±αβγδσ"
_FAMILY = f"{USUAL_FONT} (short)"  # for Matplotlib alone; the PDF names the usual font
_OPTIONS = {
    "drop_tables": ["FFTM", "MATH", "GDEF", "GPOS", "GSUB"],
    "legacy_kern": True,  # the same kerning as in GPOS, which is slow to read
    "hinting": False,
    "notdef_outline": True,
    "name_IDs": ["*"],  # with the licence
}


def pdf_font(text: str) -> str:
    """The family to set `text` in."""
    return _registered() if set(text) <= {"\n", *_CHARACTERS} else USUAL_FONT


@cache
def _registered() -> str:
    try:
        faces = [FontEntry(str(_shortened(w)), name=_FAMILY, weight=w, size="scalable") for w in (400, 700)]
    except OSError:  # a full disk, say
        return USUAL_FONT
    font_manager.fontManager.ttflist += faces
    return _FAMILY


def _shortened(weight: int) -> Path:
    """It is made once, and kept beside Matplotlib's own list of fonts."""
    from fontTools import subset  # late, since only a PDF needs it

    whole = Path(font_manager.findfont(FontProperties(family=[USUAL_FONT], weight=weight)))
    mark = zlib.crc32(repr((_CHARACTERS, _OPTIONS)).encode() + whole.read_bytes())
    short = Path(matplotlib.get_cachedir(), f"flowviz-{whole.stem}-{mark:08x}.ttf")
    if not short.exists():
        options = subset.Options(**_OPTIONS)
        cutter = subset.Subsetter(options)
        cutter.populate(text=_CHARACTERS)
        with subset.load_font(whole, options) as font, TemporaryDirectory(dir=short.parent) as folder:
            cutter.subset(font)
            font.save(draft := Path(folder, short.name))
            draft.replace(short)
    return short
