"""The public Python API, which `docs/python-api.md` describes. It takes text and returns plain values."""

from importlib import import_module
from typing import Any

# Names are imported lazily, so that importing a subpackage does not load ONNX Runtime.
_MODULE_BY_NAME = {
    "Completer": "completion.completer",
    "Draft": "completion.session",
    "Glossary": "dictionary",
    "Link": "translation.alignment.word_alignment",
    "SeqassistError": "errors",
    "Translation": "translation.result",
    "Translator": "translation.translator",
}
__all__ = list(_MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)
