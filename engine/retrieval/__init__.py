"""N-gram retrieval from the document, the workspace and a bundled table, mixed into the model's distribution."""

from seqassist.engine.retrieval.workspace_index import WorkspaceIndex

__all__ = ["WorkspaceIndex"]
