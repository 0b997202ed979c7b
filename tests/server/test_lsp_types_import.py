"""The fast import of the LSP types, in a new process because this one can have imported them already."""

import subprocess
import sys

SCRIPT = """
import sys
import attrs
from seqassist.server.lsp_types_import import import_lsp_types

original_define = attrs.define
observations = set()
sys.addaudithook(lambda event, _: observations.add(attrs.define is original_define))
import_lsp_types()
from lsprotocol import types

assert observations == {True}, "attrs.define was replaced during the import"
assert "__eq__" not in vars(types.TextEdit), "the import generated the methods that it should skip"
assert types.Position(1, 2) == types.Position(1, 2)
"""


def test_import_skips_generated_methods_without_changing_attrs():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
