"""An analysis as a small file: settings and gates, with no events, keywords or sample names."""

import json

from flowviz.analysis.settings import Analysis
from flowviz.errors import FlowvizError

FORMAT = "flowviz-analysis"
VERSION = 1


def save_analysis(analysis: Analysis) -> bytes:
    return json.dumps({"format": FORMAT, "version": VERSION, **analysis.model_dump(mode="json")}).encode()


def load_analysis(content: bytes) -> Analysis:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise FlowvizError("That is not a flowviz analysis. Choose a file made with “Save analysis”.")
    if (version := fields.pop("version", None)) != VERSION:
        raise FlowvizError(f"That analysis has format version {version!r:.20}. Upgrade flowviz to open it.")
    return Analysis.parse(fields)
