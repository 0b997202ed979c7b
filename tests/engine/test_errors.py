"""Tests the error for a missing optional dependency."""

from importlib import import_module

import pytest

from seqassist.engine.errors import MissingExtraError, require_extra


def test_missing_module_error_names_the_extra_and_the_install_command():
    with pytest.raises(MissingExtraError) as raised, require_extra("train", "training"):
        import_module("absent_module")
    assert str(raised.value) == (
        "training requires absent_module, from the `train` extra: "
        "run `pip install '.[train]'` in the seqassist checkout"
    )
