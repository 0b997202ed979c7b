"""Imports every benchmark and script, so that a rename in the package cannot break one unnoticed."""

import runpy
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).parents[1]
TOOL_PATHS = sorted([*REPOSITORY_ROOT.glob("benchmarks/*.py"), *REPOSITORY_ROOT.glob("scripts/*.py")])
OPTIONAL_LIBRARIES = {"ctranslate2", "gguf", "llama_cpp", "matplotlib"}


@pytest.mark.parametrize("path", TOOL_PATHS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_tool_imports_and_has_a_docstring(path, monkeypatch):
    monkeypatch.syspath_prepend(path.parent)  # `python PATH` does the same.
    try:
        namespace = runpy.run_path(str(path))
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL_LIBRARIES:
            raise
        pytest.skip(f"the optional library {error.name} is not installed")
    assert namespace["__doc__"]
