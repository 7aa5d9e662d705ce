"""The metal isotopes of mass cytometry, as channels name them: "Nd142Di", "142Nd_CD19" or "CD19_Nd142"."""

import re

# The masses of each element's stable isotopes. They tell the cadmium "Cd112" from the marker "Cd45".
_MASSES = {
    "Ar": (76, 80), "Kr": (78, 86), "Sr": (84, 88), "Y": (89, 89), "Nb": (93, 93), "Mo": (92, 100),
    "Ru": (96, 104), "Rh": (103, 103), "Pd": (102, 110), "Ag": (107, 109), "Cd": (106, 116),
    "In": (113, 115), "Sn": (112, 124), "Te": (120, 130), "I": (127, 127), "Xe": (124, 136),
    "Cs": (133, 133), "Ba": (130, 138), "La": (138, 139), "Ce": (136, 142), "Pr": (141, 141),
    "Nd": (142, 150), "Pm": (147, 147), "Sm": (144, 154), "Eu": (151, 153), "Gd": (152, 160),
    "Tb": (159, 159), "Dy": (156, 164), "Ho": (165, 165), "Er": (162, 170), "Tm": (169, 169),
    "Yb": (168, 176), "Lu": (175, 176), "Hf": (174, 180), "Ta": (181, 181), "W": (180, 186),
    "Re": (185, 187), "Os": (184, 192), "Ir": (191, 193), "Pt": (190, 198), "Au": (197, 197),
    "Hg": (196, 204), "Tl": (203, 205), "Pb": (204, 208), "Bi": (209, 209), "BCKG": (75, 209),
}  # fmt: skip
_SYMBOLS = {symbol.casefold(): symbol for symbol in _MASSES}
_SYMBOL = "|".join(_MASSES)
_ISOTOPE = re.compile(
    # The instrument's own form, in any letter case: "Nd142Di" or "(Nd142)Dd"
    rf"(?i:\(?({_SYMBOL})(\d{{2,3}})\)?D[id])(?![A-Za-z0-9])"
    rf"|(?<![A-Za-z0-9])({_SYMBOL})-?(\d{{2,3}})(?![A-Za-z0-9])"
    # R puts an X before a name that starts with a digit.
    rf"|(?<![A-Za-z0-9])X?(\d{{2,3}})-?({_SYMBOL})(?:Di)?(?![A-Za-z0-9])",
    re.ASCII,
)


def metal_in(text: str) -> str:
    """The first isotope that `text` names, as in "142Nd"; empty if there is none."""
    return next(filter(None, map(_isotope, _ISOTOPE.finditer(text))), "")


def without_metals(text: str) -> str:
    """`text` with a space in place of each isotope."""
    return _ISOTOPE.sub(lambda match: " " if _isotope(match) else match[0], text)


def _isotope(match: re.Match[str]) -> str:
    mass, letters = sorted(filter(None, match.groups()))
    symbol = _SYMBOLS[letters.casefold()]
    lightest, heaviest = _MASSES[symbol]
    return f"{mass}{symbol}" if lightest <= int(mass) <= heaviest else ""
