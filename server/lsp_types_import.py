"""Imports `lsprotocol.types` in about half the default time. Creating its 554 attrs classes dominates start-up."""

import builtins
import sys
from functools import partial
from importlib.util import find_spec, module_from_spec
from typing import Any

import attrs
import lsprotocol

_MODULE_NAME = "lsprotocol.types"


class _MinimalAttrs:
    """A proxy of the `attrs` module whose `define` generates fewer methods."""

    define = staticmethod(partial(attrs.define, eq=False, repr=False, slots=False))

    def __getattr__(self, name: str) -> Any:
        return getattr(attrs, name)


def _import_with_minimal_attrs(name: str, *arguments: Any) -> Any:
    return _MinimalAttrs() if name == "attrs" else builtins.__import__(name, *arguments)


def import_lsp_types() -> None:
    """Import `lsprotocol.types` with no generated `__eq__`, `__repr__` or slots, unless it is already imported.

    The server must therefore not compare LSP objects, except `Position`, `Range` and `Location`, which define
    `__eq__` themselves. The module gets its own `__import__`, so `attrs` is unchanged for all other modules,
    including those that the model's thread imports meanwhile.
    """
    if _MODULE_NAME in sys.modules:
        return
    spec = find_spec(_MODULE_NAME)
    assert spec and spec.loader
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import_with_minimal_attrs}
    sys.modules[_MODULE_NAME] = module
    spec.loader.exec_module(module)
    vars(lsprotocol)["types"] = module
