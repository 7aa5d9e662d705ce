"""Brings each browser's callbacks to one worker, so that its results are worked out and cached once.

Besides the public address, every worker of a shared server answers at a loopback port of its own, with the
same checks. This is only for speed: any worker could answer any request.
"""

import http.client
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import is_hop_by_hop

from werkzeug import Request, Response
from werkzeug.exceptions import BadGateway

from flowviz.web.seating import Seating

_CALLBACKS = "/_dash-update-component"
_SESSION = re.compile(r"flowviz-session-\w+=([\w-]+)", re.ASCII)
_PASSED_ON = ("Host", "Origin", "Cookie", "Content-Type", "Accept")


def relaying(app: WSGIApplication, ports: Sequence[int], own_port: int, seating: Seating) -> WSGIApplication:
    """`app`, but for the callbacks that fall to the worker at another of these `ports`."""

    @Request.application
    def answer(request: Request) -> WSGIApplication:
        session = "".join(_SESSION.findall(request.headers.get("Cookie", "")))
        port = ports[seating.worker_for(session)] if session else own_port
        if port == own_port:
            return app
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", port)) as worker:
                worker.request(request.method, _CALLBACKS, request.get_data(), headers)
                response = worker.getresponse()
                kept = [header for header in response.getheaders() if not is_hop_by_hop(header[0])]
                return Response(response.read(), response.status, kept)
        except (OSError, http.client.HTTPException):  # it was killed, perhaps after making a change
            return BadGateway()

    def route(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """`answer` wraps what it returns, which would hide from waitress that a download is a file."""
        return (answer if environ["PATH_INFO"] == _CALLBACKS else app)(environ, start_response)

    return route
