"""The routes that receive a file in chunks (see transfer.js). Any request can be sent again without harm."""

from contextlib import suppress

import flask
from pydantic import NonNegativeInt
from werkzeug.exceptions import Gone

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.figures.description import shortened
from flowviz.io import limits
from flowviz.web.access import workspace_named
from flowviz.web.intake import Destination, take_in
from flowviz.web.storage.failures import NotSavedError
from flowviz.web.storage.incoming import Incoming
from flowviz.web.storage.records import DamagedRecordError, Record, read_record, write_record

CHUNK_BYTES = 8 << 20
_GONE = "The upload was idle for too long. Send the file again."

uploads = flask.Blueprint("uploads", __name__, url_prefix="/uploads/<workspace_id>")


class Announcement(Settings):
    size: NonNegativeInt


class Completion(Settings):
    name: str  # with any folders; in the body, because addresses end up in proxies' logs
    to: Destination = Destination()


@uploads.post("")
def start(workspace_id: str) -> Record:
    """Claim room, so that a file which cannot be kept is refused before any of it is sent."""
    workspace = workspace_named(workspace_id)
    size = Announcement.parse(flask.request.get_json()).size
    limits.check_bytes(size)
    try:
        return {"id": workspace.receive(size).id, "chunkBytes": CHUNK_BYTES}
    except NotSavedError as refusal:  # an answer to the question, and no fault for the browser to log
        return {"refusal": str(refusal)}


@uploads.put("/<upload_id>/<int:offset>")
def add_chunk(workspace_id: str, upload_id: str, offset: int) -> Record:
    upload = Incoming.named(workspace_named(workspace_id).folder, upload_id)
    try:
        return {"received": upload.write(offset, flask.request.stream, flask.request.content_length or 0)}
    except FileNotFoundError:
        raise Gone(_GONE) from None


@uploads.post("/<upload_id>")
def finish(workspace_id: str, upload_id: str) -> Record:
    """A browser that never got the answer asks again, and is given the same one."""
    workspace = workspace_named(workspace_id)
    upload = Incoming.named(workspace.folder, upload_id)
    completion = Completion.parse(flask.request.get_json())
    name = "/".join(shortened(part, 200) for part in completion.name.split("/")[-20:]) or "Unnamed file"
    with upload.held():
        with suppress(FileNotFoundError, DamagedRecordError):
            return read_record(upload.receipt)
        if not upload.file.exists():
            raise Gone(_GONE)
        if upload.received() != upload.size:
            raise FlowvizError("Part of the file has not arrived.")
        try:
            outcome = take_in(workspace, name, upload, completion.to)
        except NotSavedError:
            raise
        except FlowvizError as refusal:
            outcome = {"added": [], "refusals": [str(refusal)]}
        finally:
            upload.discard()
        with suppress(NotSavedError):
            write_record(upload.receipt, outcome)
    return outcome


@uploads.delete("/<upload_id>")
def cancel(workspace_id: str, upload_id: str) -> Record:
    upload = Incoming.named(workspace_named(workspace_id).folder, upload_id)
    with upload.held():
        upload.discard()
    return {}
