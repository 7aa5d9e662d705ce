"""An analysis as a small file: settings and gates, with no events, keywords or sample names.

In version 2 each matrix is listed once, under "matrices", and is referred to by its place in that list.
A gate's dimension has the compensation "sample" where it follows the sample's. Version 1 wrote each
compensation out in full, as an `Analysis` holds it, so it needs no change to be read.
"""

import json
from collections.abc import Callable
from typing import Any

from flowviz.analysis.settings import Analysis
from flowviz.errors import FlowvizError

FORMAT = "flowviz-analysis"
VERSION = 2
FOLLOWS = "sample"
_NOT_AN_ANALYSIS = "That is not a flowviz analysis. Choose a file made with “Save analysis”."


def save_analysis(analysis: Analysis) -> bytes:
    """The file's content. A gate under the plane's own compensation is saved as following the sample."""
    fields, matrices = analysis.model_dump(mode="json"), []
    plane = fields["view"]["plane"]
    own = _own_compensation(plane)

    def listed(compensation: Any) -> Any:
        if not isinstance(compensation, dict):
            return compensation
        if compensation not in matrices:
            matrices.append(compensation)
        return matrices.index(compensation)

    plane["matrix"] = listed(plane["matrix"])
    _change_compensations(plane, lambda each: FOLLOWS if each == own else listed(each))
    return json.dumps({"format": FORMAT, "version": VERSION, "matrices": matrices, **fields}).encode()


def load_analysis(content: bytes) -> Analysis:
    """The analysis in a file of any version. Gates that follow the sample get the plane's compensation."""
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise FlowvizError(_NOT_AN_ANALYSIS)
    if (version := fields.pop("version", None)) not in range(1, VERSION + 1):
        raise FlowvizError(f"That analysis has format version {version!r:.20}. Upgrade flowviz to open it.")
    if version > 1:
        try:
            _write_out(fields["view"]["plane"], dict(enumerate(fields.pop("matrices", []))))
        except (KeyError, TypeError, AttributeError):
            raise FlowvizError(_NOT_AN_ANALYSIS) from None
    return Analysis.parse(fields)


def _write_out(plane: dict[str, Any], matrices: dict[int | str, Any]) -> None:
    plane["matrix"] = None if plane.get("matrix") is None else matrices[plane["matrix"]]
    meanings = matrices | {FOLLOWS: _own_compensation(plane), "file": "file", "none": "none"}
    _change_compensations(plane, meanings.__getitem__)


def _own_compensation(plane: dict[str, Any]) -> Any:
    return (plane["matrix"] or "file") if plane.get("compensated", True) else "none"


def _change_compensations(plane: dict[str, Any], change: Callable[[Any], Any]) -> None:
    """Those of the gates, and of the search that found the mode on show."""
    holders = [plane["mode"]["search"]] if plane.get("mode") else []
    for selection in [plane["selection"], *(search["within"] for search in holders)]:
        holders += [d for gate in selection["gates"]["gates"] for d in gate["shape"].get("dimensions", ())]
    for holder in holders:
        holder["compensation"] = change(holder["compensation"])
