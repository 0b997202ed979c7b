"""Tests the lazy imports of the prose package."""

import subprocess
import sys

import pytest

from seqassist.engine import prose

SCRIPT = """
import sys
from seqassist.engine.prose import ProseParser, find_selected_sentences, plan_insertion
assert ProseParser(sys.argv[1]).is_prose("The key is old", 10)
print(*sys.modules)
"""


@pytest.mark.parametrize("language", ["markdown", "plaintext"])
def test_first_classification_imports_no_writer_or_other_format(language):
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, language], text=True)
    modules = {name.removeprefix(f"{prose.__name__}.") for name in output.split()}
    assert ("formats.markdown" in modules) == (language == "markdown")
    assert not modules & {"insertion.writer", "segmentation.paragraphs", "formats.scanned_format", "pygments"}


@pytest.mark.parametrize("name", prose.__all__)
def test_exports_name(name):
    assert hasattr(prose, name)
