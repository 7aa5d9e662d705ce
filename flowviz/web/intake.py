"""What becomes of a file once all its bytes have arrived."""

from flowviz.web.storage.incoming import Incoming
from flowviz.web.storage.records import Record
from flowviz.web.workspace import Workspace


def take_in(workspace: Workspace, name: str, upload: Incoming) -> Record:
    """Keep a whole `upload`, which the user calls `name`. Returns what `flowviz.sendFile` resolves to."""
    added, refusals = workspace.keep(name, upload)
    return {"added": [entry.id for entry in added], "refusals": refusals}
