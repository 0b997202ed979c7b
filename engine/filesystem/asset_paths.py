"""The location of the files that are installed with the package."""

from pathlib import Path

from seqassist import assets

ASSETS_DIRECTORY = Path(assets.__file__).parent
