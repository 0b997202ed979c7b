"""The `seqassist` command."""
