"""What is known of a bump, in a biologist's words."""

import re

from flowviz.analysis.bumps import Finding
from flowviz.analysis.scatter_profile import ScatterProfile
from flowviz.density.peaks.finding import Peak
from flowviz.figures.captions import percent

DOUBLETS = 0.5  # of the events with a long pulse, from which they are mostly doublets
SOME_DOUBLETS = 0.2
MOST = 0.75  # of the events on the map
SMALL, LARGE = 0.5, 1.6  # times the other cells' forward scatter


def unbroken(words: str) -> str:
    """With each number kept on the same line as its sign."""
    return re.sub(r" (?=[%×<=>])|(?<=[<=>]) ", "\u00a0", words)


def verdict(finding: Finding) -> tuple[str, str]:
    """A heading, and the sentence that explains it."""
    if finding.peak.is_real and finding.peak.on_slope:
        return "A real population", "More cells lie here than the slope around them explains."
    if finding.peak.is_real:
        return "A real population", "It stands apart by more than chance can explain."
    if finding.host:
        slope = f"the slope of a population of {percent(finding.host.share)}"
        return "No separate peak", f"It cannot be told from {slope}. It may be chance, or a broad overlap."
    return "Could be chance", "Too few cells gather here to call them a population. More events may tell."


def cells_words(finding: Finding, share_in_view: float = 1.0) -> str:
    peak, (low, high) = finding.peak, finding.peak.interval
    beyond = " above the background" * peak.on_slope
    share = f", or {_share(peak.share * share_in_view)}" * finding.peak.is_real
    return f"{peak.count:,.0f}{beyond}{share} (95 % interval {low:,.0f} to {high:,.0f})"


def _share(share: float) -> str:
    return f"{100 * share:.2g} %" if 1e-6 < share < 0.01 else percent(share)


def p_words(peak: Peak) -> str:
    if peak.p_value < 0.001:
        return "p < 0.001"
    return "p > 0.5" if peak.p_value > 0.5 else f"p = {peak.p_value:.2g}"


def scatter_words(profile: ScatterProfile | None) -> str:
    if profile is None:
        return "There is no forward scatter to check, or too few cells."
    if profile.size is None:
        return "Compare them with the other cells by eye: their scatter cannot be given as a ratio."
    ratios = f"Forward scatter is {profile.size:.1f} ×"
    ratios += f" and side scatter {profile.granularity:.1f} ×" if profile.granularity is not None else ""
    ratios += " that of the other cells."
    small = "Small enough to be debris or dead cells." if profile.size < SMALL else ""
    large = "Large enough to be doublets." if profile.size > LARGE else "Of ordinary size."
    if profile.share > MOST:
        small = large = "They are most of the map, so the rest are a poor guide to their size."
    if profile.long_pulses is None:
        return f"{small or large} {ratios} The file has no pulse shape to show doublets."
    theirs, others = profile.long_pulses
    pulses = f"{percent(theirs)} have a doublet’s long pulse, against {percent(others)} of the others."
    if theirs >= DOUBLETS:
        return f"Mostly doublets. {pulses} {ratios}"
    if theirs >= max(SOME_DOUBLETS, 2 * others):
        return f"Partly doublets. {pulses} {ratios}"
    return f"{small or 'They look like single cells.'} {ratios} {pulses}"
