"""Directory traversal, ignore rules, atomic writes and asset paths."""

from seqassist.engine.filesystem.directory_walk import MAX_FILE_BYTES, WATCHED_FILES_GLOB, contains_home

__all__ = ["MAX_FILE_BYTES", "WATCHED_FILES_GLOB", "contains_home"]
