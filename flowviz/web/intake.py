"""Judges each request's body by its headers, before waitress has stored any of it.

Left alone, waitress spools a whole body to disk before the application can refuse it. Here a refused
body is never stored, and an upload goes straight into its workspace, so it is written only once.
"""

import json
import logging
from contextlib import suppress
from http import HTTPStatus
from io import BytesIO
from typing import Any

import flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.receiver import FixedStreamReceiver
from waitress.utilities import Error
from werkzeug.exceptions import Forbidden, LengthRequired, RequestEntityTooLarge

from flowviz.io import limits
from flowviz.web.access import workspace_on_load
from flowviz.web.access.guard import HOW_TO_SHARE, Guard
from flowviz.web.access.local_user import is_another_user
from flowviz.web.access.protection import explain
from flowviz.web.access.sign_in import LARGEST_FORM
from flowviz.web.handover import Handover
from flowviz.web.live import LARGEST_REQUEST
from flowviz.web.storage.incoming import Incoming
from flowviz.web.uploads import UPLOAD_PATH

# A client that is cut off while it sends may never read the refusal, so a modest body is heard out.
_LARGEST_HEARD_OUT = 64 << 20


class _Refusal(Error):  # noqa: N818 (waitress's errors are responses, not exceptions)
    def __init__(self, error: Exception) -> None:
        self.code, self.body = explain(error)
        if self.code == HTTPStatus.INTERNAL_SERVER_ERROR:
            logging.getLogger(__name__).error("Could not receive a request", exc_info=error)

    def to_response(self, ident: str | None = None) -> Any:
        headers = [("Content-Type", "application/json"), ("X-Content-Type-Options", "nosniff")]
        return (
            f"{self.code} {HTTPStatus(self.code).phrase}",
            headers,
            json.dumps({"refusal": self.body}).encode(),
        )


class _Body:
    """In place of waitress's buffer: writes to an upload or, once there is none, to nowhere."""

    def __init__(self, upload: Incoming | None, refusal: _Refusal | None = None) -> None:
        self.upload, self.refusal = upload, refusal

    def append(self, data: bytes) -> None:
        try:
            if self.upload is not None:
                self.upload.append(data)
        except OSError as error:
            self.refusal = _Refusal(error)
            self.close()

    def getfile(self) -> Incoming | BytesIO:
        return self.upload or BytesIO()

    def close(self) -> None:
        if self.upload is not None:
            self.upload.close()
        self.upload = None


class _Parser(HTTPRequestParser):
    path: str

    def __init__(self, channel: "Channel") -> None:
        super().__init__(channel.adj)
        self._gate, self._from_another_user = channel.gate, channel.from_another_user
        self._body, self._app = _Body(None), channel.app

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        try:
            upload = self._admit()
        except Exception as error:
            self._divert(_Body(None, _Refusal(error)))
            if self.expect_continue or not 0 < self.content_length <= _LARGEST_HEARD_OUT:
                self.completed, self.expect_continue, self.connection_close = True, False, True
        else:
            if upload is not None:
                self._divert(_Body(upload))

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed and self._body.refusal is not None:
            self.error = self._body.refusal
        return consumed

    def _divert(self, body: _Body) -> None:
        self._body = body
        self.body_rcv = FixedStreamReceiver(self.content_length, body)  # type: ignore[arg-type]

    def _admit(self) -> Incoming | None:
        if self._from_another_user:
            raise Forbidden(f"This flowviz belongs to another user of this computer. {HOW_TO_SHARE}")
        if self.chunked:
            raise LengthRequired("Send the request with a Content-Length header.")
        if self.content_length <= LARGEST_FORM:  # stays in memory
            return None
        with self._app.test_request_context(
            headers={k.replace("_", "-"): v for k, v in self.headers.items()}
        ):
            self._gate.check_source(flask.request)
            workspace = workspace_on_load()
        if self.path.endswith(UPLOAD_PATH):
            limits.check_bytes(self.content_length)
            return workspace.receive(self.content_length)
        if self.content_length > LARGEST_REQUEST:
            raise RequestEntityTooLarge
        return None


class Channel(HTTPChannel):
    """One connection."""

    def __init__(
        self,
        app: flask.Flask,
        gate: Guard,
        handover: Handover | None,
        server: Any,
        sock: Any,
        addr: Any,
        adj: Any,
        map: Any = None,
    ) -> None:
        self.app, self.gate, self._handover = app, gate, handover
        self.from_another_user = not gate.config.shared and is_another_user(
            addr[1], int(server.effective_port)
        )
        super().__init__(server, sock, addr, adj, map)

    def parser_class(self, _: object) -> _Parser:  # type: ignore[override]
        return _Parser(self)

    def handle_read(self) -> None:
        if self._handover and self.socket and self.request is None and self._handover.pass_on(self.socket):
            self.handle_close()
        else:
            super().handle_read()

    def handle_close(self) -> None:
        if self.request is not None:  # cut off half way
            self.request.close()
        super().handle_close()


class Inbox(wasyncore.dispatcher):
    """Takes the connections that other workers hand over."""

    def __init__(self, handover: Handover, server: Any) -> None:
        super().__init__(map=server._map)
        self._handover, self._server = handover, server
        self.set_socket(handover.inbox)
        self.connected = True

    def writable(self) -> bool:
        return False

    def handle_read(self) -> None:
        server = self._server
        with suppress(OSError):  # the client may have gone meanwhile
            for connection in self._handover.take():
                server.channel_class(server, connection, connection.getpeername(), server.adj, server._map)
