"""Fonts for users' text in any script, and fitting that text into the room that it has."""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from flowviz.figures.description import shortened

POINTS_PER_INCH = 72
SMALLEST_LEGIBLE = 5.0  # points; journals ask for at least this
USUAL_FONT = "DejaVu Sans"  # it comes with Matplotlib, so a figure is the same on every machine
_UNBROKEN = re.compile(r" (?=[%=<])|(?<=[=<]) |(?<=\(\w\)) ")  # as in "5 %", "n = 2" and "(B) Maps"


def fonts_for(text: str) -> tuple[list[FontEntry], str]:
    """The system's fonts that `text` needs besides the usual one, and the characters that none has."""
    usual = font_manager.get_font(font_manager.findfont(USUAL_FONT))
    lacking = {c for c in text if unicodedata.category(c)[0] not in "CZ" and not usual.get_char_index(ord(c))}
    return _covering("".join(sorted(lacking))) if lacking else ([], "")


@lru_cache(maxsize=64)
def _covering(characters: str) -> tuple[list[FontEntry], str]:
    fonts = []
    for entry in _system_fonts():
        with suppress(OSError, RuntimeError):  # a font that was removed, or that FreeType cannot read
            font = FT2Font(entry.fname)
            rest = "".join(c for c in characters if not font.get_char_index(ord(c)))
            fonts += [entry] * (rest != characters)
            characters = rest
        if not characters:
            break
    return fonts, characters


@cache
def _system_fonts() -> list[FontEntry]:
    """One upright face for each file, plain ones first. Matplotlib's own list misses newer fonts."""
    manager = font_manager.fontManager
    installed = set(font_manager.findSystemFonts())
    for path in sorted(installed - {entry.fname for entry in manager.ttflist}):
        with suppress(OSError, RuntimeError):
            manager.addfont(path)
    faces = {e.fname: e for e in reversed(manager.ttflist) if e.fname in installed and e.style == "normal"}
    return sorted(faces.values(), key=lambda e: (e.weight != 400, "Sans" not in e.name, e.name))


def is_truetype(font: FontEntry) -> bool:
    """Whether a PDF can hold it as a TrueType font. One with PostScript outlines has no glyph points."""
    table = FT2Font(font.fname).get_sfnt_table("maxp")
    return bool(table and table["version"][0] == 1)


def width_of(text: str, size: float, bold: bool = False) -> float:
    """In points, in the fonts that are in force."""
    return size * _width(text, bold, tuple(matplotlib.rcParams["font.family"]))


@lru_cache(maxsize=4096)
def _width(text: str, bold: bool, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), weight="bold" if bold else "normal", size=1)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) if text else 0.0


def fitted(text: str, size: float, room: float, bold: bool = False) -> tuple[str, float]:
    """The text and its size, made smaller while it stays legible and then shorter, to fit in `room`."""
    smallest = min(size, max(0.75 * size, SMALLEST_LEGIBLE))
    size = max(min(size, room / max(width_of(text, 1, bold), 1e-9)), smallest)
    letters, whole = len(text), text
    while letters > 4 and (width := width_of(text, size, bold)) > room + 0.5:
        letters = max(min(letters - 1, int(letters * room / width)), 4)
        text = shortened(whole, letters)
    return text, size


def wrapped(text: str, size: float, room: float) -> list[str]:
    """Lines no wider than `room`. A word that is wider, as Chinese sentences are, breaks anywhere."""
    space = width_of("n n", size) - width_of("nn", size)
    lines, used = [""], 0.0
    for word in _UNBROKEN.sub("\xa0", text).split(" "):
        for n, piece in enumerate([word] if width_of(word, size) <= room else word):
            gap = " " if lines[-1] and not n else ""
            width = width_of(piece, size) + 0.06 * size  # with the bearings that its outline leaves out
            if lines[-1] and used + space * len(gap) + width > room:
                lines.append("")
                gap, used = "", 0.0
            lines[-1] += gap + piece
            used += space * len(gap) + width
    return list(filter(None, lines))
