"""Maps and indexes source offsets: lines, mapped text, blocks and cached classifications."""
