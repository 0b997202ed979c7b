"""The entry point of `python -m seqassist.cli`."""

from seqassist.cli.main import main

main()
