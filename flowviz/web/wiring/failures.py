"""What the page is told when a callback fails."""

import logging

from werkzeug.exceptions import HTTPException

from flowviz.errors import FlowvizError
from flowviz.web.access.protection import explain


def reason_for(error: Exception) -> str:
    """A refusal's own words. Any other error is logged, and the user learns only what is safe to tell."""
    if not isinstance(error, FlowvizError | HTTPException):
        logging.getLogger(__name__).error("A callback failed", exc_info=error)
    return explain(error)[1]
