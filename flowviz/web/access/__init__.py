"""Who may reach which workspace. The functions here speak for the browser whose request is being answered."""

from flowviz.web.access.browser import (
    forgotten_by_sign_out,
    other_workspaces,
    private_link,
    revoke_link,
    server_config,
    sign_out,
    switch_to,
    workspace_named,
    workspace_on_load,
)

__all__ = [
    "forgotten_by_sign_out",
    "other_workspaces",
    "private_link",
    "revoke_link",
    "server_config",
    "sign_out",
    "switch_to",
    "workspace_named",
    "workspace_on_load",
]
