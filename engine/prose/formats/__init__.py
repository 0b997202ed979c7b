"""The document formats, which locate prose near an offset, and the registry that selects one."""
