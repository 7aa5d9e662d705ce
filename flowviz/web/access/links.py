"""Private links. A link's key is worked out from the server's secret, so none is stored.

Each workspace has one edition of its link in force. Revoking makes a new edition, which voids the earlier
keys and shuts out the browsers that came in by them.
"""

import hashlib
import secrets

from flowviz.web.access.guard import Guard
from flowviz.web.storage.records import DamagedRecordError, read_record, write_record
from flowviz.web.workspace import Workspace

FIRST_EDITION = "first"


def edition_of(workspace: Workspace) -> str:
    path = workspace.folder / "link.json"
    try:
        return str(read_record(path)["edition"])
    except FileNotFoundError:
        return FIRST_EDITION
    except DamagedRecordError:  # a link was revoked, and must stay so
        return f"damaged-{path.stat().st_mtime_ns}"


def new_edition(workspace: Workspace) -> str:
    edition = secrets.token_hex(8)
    write_record(workspace.folder / "link.json", {"edition": edition})
    return edition


def key_of(guard: Guard, workspace_id: str, edition: str) -> str:
    return f"{workspace_id}.{guard.credentials.sign('link', f'{workspace_id}:{edition}')[:32]}"


def opened_by(guard: Guard, key: str) -> dict[str, str]:
    """The id of the workspace that a key opens, with the key's edition. Empty if it opens none."""
    workspace_id, dot, _ = key.partition(".")
    if not dot:  # release 0.1 named a workspace's folder by the hash of its only key
        workspace_id = hashlib.sha256(key.encode()).hexdigest()[:32]
    if not guard.has_workspace(workspace_id):
        return {}
    edition = edition_of(guard.workspace(workspace_id))
    expected = key_of(guard, workspace_id, edition)
    is_good = secrets.compare_digest(key.encode(), expected.encode()) if dot else edition == FIRST_EDITION
    return {workspace_id: edition} if is_good else {}
