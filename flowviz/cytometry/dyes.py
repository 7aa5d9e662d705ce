"""The fluorochromes that names and labels hold beside a marker, however their makers or R spell them."""

import re

from flowviz.cytometry.channel import LONGEST_READ
from flowviz.cytometry.metals import metal_in, without_metals

_GAP = "[-/_. ]{0,2}"  # R and spreadsheets respell a dye's spaces and hyphens
COLOUR = (
    "(?:Ultra.?Violet|UV|Violet|Blue|Aqua|Yellow(?:.?Green)?|YG|Green|Orange|Far.?Red|Red"
    "|N(?:ear)?.?IR|[VBYR])"
)
_NAMED_BY_WAVELENGTH = (
    "BUV|BV|BB|BYG|RB|RY|SB(?:UV|[BVYR])?|AF|Ax|eF|QD|PB|KO|V|CF|NF[BYR]|Fire|Dazzle|Qdot|DyLight|Atto|Vio"
    f"|APC{_GAP}[RA]|(?:Alexa|Kiravia|(?:Alexa{_GAP}|[eicm]|Nova|red|violet)Fluor|Brilliant|Real"
    f"|(?:Super|Star|Vio){_GAP}Bright|Super{_GAP}Nova|Spark(?:{_GAP}PLUS)?){_GAP}{COLOUR}?"
)
_TANDEM_PARTNERS = (
    rf"Cy(?:anine)? ?\d(?:[-._]?5)?|Texas{_GAP}Red|Tx?Red"
    rf"|(?:{_NAMED_BY_WAVELENGTH}){_GAP}[3-8]\d\d(?:[-/]\d\d+S)?|Dazzle"
)
_DYE = re.compile(
    rf"(?<![a-z0-9])(?:BD{_GAP})?(?:Horizon{_GAP})?(?:(?:(?:PE|APC|PerCP){_GAP})?(?:{_TANDEM_PARTNERS})"
    rf"|APC{_GAP}H7|FITC|R?PE|APC|PerCP|ECD|PC[57](?:\.5)?|AmCyan|R718|KrO"
    rf"|(?:Pac(?:ific)?|Krome|Cascade|Vio){_GAP}{COLOUR}|(?:L/D|Zombie|Ghost) {COLOUR}(?= - )|FL(?: ?\d+)?"
    r")(?:[-._][AH])?(?![a-z0-9])",
    re.IGNORECASE,
)
# The signs themselves, their plain spellings, and what a wrong encoding makes of them.
_TRADE_MARKS = re.compile(r"â„¢|â\x84¢|Â®|[™®©\ufffd]|\((?:TM|R)\)|(?<=[a-z])(?:TM|ª|\?+)(?![A-Za-z])")


def names_dye(text: str) -> bool:
    """Whether `text` names a fluorochrome, a metal or a numbered fluorescence detector."""
    return bool(_DYE.search(_TRADE_MARKS.sub("", text[:LONGEST_READ])) or metal_in(text))


def without_dyes(text: str) -> str:
    """`text` without those, or the brackets and dashes that set them apart."""
    text = _DYE.sub(" ", without_metals(_TRADE_MARKS.sub("", text[:LONGEST_READ])))
    return " ".join(re.sub(r"\([\W_]*\)|\[[\W_]*\]", "", text).split()).strip(" -_:/,.")
