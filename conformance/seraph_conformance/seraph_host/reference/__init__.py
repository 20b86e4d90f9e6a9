"""The reference Seraph host: the extension lifecycle API, with no model and no workflow engine behind it."""

from seraph_conformance.seraph_host.reference.api.app import create_app
from seraph_conformance.seraph_host.reference.errors import WorkspaceError

__all__ = ["WorkspaceError", "create_app"]
