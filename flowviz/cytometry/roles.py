"""What a channel's name says of its role, and what to call it on an axis.

A name is only a clue. `channel_kinds.kind_of` weighs it with the values, and is what other code asks.
"""

import re

from flowviz.cytometry.channel import LONGEST_READ, Channel
from flowviz.cytometry.metals import metal_in, without_metals


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})", re.IGNORECASE)


_END = r"\d*(?![a-z])"
_NOT_STAINS = {
    "a feature of the cell's image": _pattern(
        # FACSDiscover names the feature, then the detector: "Size (FSC)", or "Size..FSC." after R.
        r"(?:size|diffusivity|moment|center.?of.?mass|delta.?com|correlation)(?: ?\(|\.\.|_)"
        # Attune CytPix and ImageStream
        r"|(?:min|max|total|average|deviation|cv|skewness|kurtosis|entropy).?(?:norm)?intensity"
        r"|standard.?deviation|intensity.?(?:sd|cv|skew|kurt|entropy)|eccentricity|circularity|perimeter"
        r"|solidity|elongat|compactness|aspect.?ratio|m(?:aj|in)or.?(?:axis|diam)|num.?pixels|pseudo.?diam"
        r"|area.?(?:square|microns|pixels)|gyration|(?:particle|object).?count|centroid|gradient.?rms"
        r"|.*co.?occurrence|minor.?major|clump.?index|(?:raw.?)?(?:max|min|mean|median).?pixel|modulation"
        rf"|^(?:area|diameter)(?:$|_M\d)|[xy].?(?:position|pos|coord){_END}"
    ),
    "the light that the cell blocks": _pattern(r"light.?loss|axial.?light"),
    "the width, shape or timing of the pulse": _pattern(
        rf"(?:(?:cell|event).?length|center|offset|residual|amplitude|tof){_END}"
        r"|.*width|(?<=[-_. \d])w_*$|(?<=[-.])[wt](?:$|_)"
    ),
    "a position on a map, such as UMAP or t-SNE, that another program made": _pattern(
        r"(?:(?:opt|fit|fi|bh|vi|h)?.?t?.?sne|umap|pacmap|trimap|phate|embed.?som|pca|diffusion.?map)"
        rf"[xy]?{_END}|^(?:pc|dc)[1-46]$|^(?:pc|dc)_\d+$"
    ),
    "a label for each cell, such as its number, cluster, sample or condition": _pattern(
        r"(?:(?:meta.?)?cluster(?:s|ing)?|flow.?som|som|phenograph|leiden|louvain|k.?means|x.?shift"
        r"|(?:original|orig|sample|patient|cluster|file|cell|event|group|batch|donor|row)"
        r".?(?:id|no|num|number|name|index)|population|cell.?type|sample|condition|group|patient|donor"
        rf"|subject|treatment|time.?point|replicate|batch|label|file|gate|omiq[a-z]*|index|event){_END}"
        r"|id(?![a-z0-9])"  # Id2 is a protein
    ),
    "a record that the instrument or its software keeps": _pattern(
        r"(?:doublet|tray|bits|phase|hdr|ev|saturated|sorted|sort|drop|plate|well|flag|merged|dist|score"
        r"|waveform(?:present)?|is(?:on.?border|processable|processed)|image.?flag|confidence.?score"
        r"|bead.?dist|saturated.?channels|phase.?offset|plate.?location[xy]|delta.?time|drop.?id|index.?sort"
        r"|merged.?trigger.?count|spectral.?unmixing.?flags|event.?label|regions|gates|protocol|row|column"
        rf"){_END}|unused"
    ),
}
_FORWARD = _pattern(rf"fsc|fs{_END}|fals{_END}|forward")
_SIDE = _pattern(rf"[a-z]{{0,2}}ssc|ss{_END}|bsc{_END}|sals{_END}|(?:side|back).?sc")
_SPECTRAL_DETECTOR = re.compile(r"(?:UV|V|(?:Img)?B|YG|R|\d{3}CH)\d{1,2}(?: \(\d{3}\))?-[AH]")
_PULSE_HEIGHT = _pattern(r"h(?![a-z0-9])|height|peak")
_STOCK_LABEL = re.compile(
    r"column .* from (?:the )?data.?(?:set|frame)|<?(?:NA|NaN|null)>?|[-_.?]+|\$?P\d+[SN]", re.IGNORECASE
)


def other_role_in(text: str) -> str:
    """What a name says that its channel holds in place of a stain or scatter; empty if it says nothing."""
    return next((role for role, words in _NOT_STAINS.items() if words.search(text[:LONGEST_READ])), "")


def names_forward_scatter(text: str) -> bool:
    return bool(_FORWARD.search(text))


def names_side_scatter(text: str) -> bool:
    """Sony's back scatter counts, since it takes side scatter's place."""
    return bool(_SIDE.search(text))


def names_spectral_detector(name: str) -> bool:
    """As in "UV1-A", "YG3 (625)-A" or "488CH12-A"."""
    return bool(_SPECTRAL_DETECTOR.fullmatch(name))


def is_pulse_height(channel: Channel) -> bool:
    return bool(_PULSE_HEIGHT.search(channel.name))


def title_of(channel: Channel) -> str:
    """Marker, then dye or detector, as in "CD4 PE-Texas Red-A", without saying either twice."""
    name, label = " ".join(channel.name.split()), own_label(channel)
    for longer, shorter in ((name, label), (label, name)):
        if re.search(rf"(?<!\w){re.escape(shorter)}(?!\w)", longer, re.IGNORECASE) or not shorter:
            return longer
    return f"{name} {label}" if metal_in(label) and not without_metals(label).strip() else f"{label} {name}"


def own_label(channel: Channel) -> str:
    """The label, unless it is one that a program writes where the user gave none."""
    label = " ".join(channel.label.split())
    return "" if _STOCK_LABEL.fullmatch(label) else label
