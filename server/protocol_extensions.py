"""The methods and capabilities that seqassist adds to LSP. `docs/protocol.md` describes them."""

from typing import Any

import attrs
from lsprotocol import types

ALIGNED_WORDS = "seqassist/alignedWords"
SENTENCE_RANGE = "seqassist/sentenceRange"
TRANSLATE = "seqassist/translate"
STATUS = "seqassist/status"
CHECKSUM = "seqassist/checksum"
SETTING_REFUSED = "seqassist/settingRefused"
STATUS_CAPABILITY = "seqassistStatus"
REFUSED_SETTINGS_CAPABILITY = "seqassistRefusedSettings"


@attrs.define
class TranslateParams:
    """The parameters of `seqassist/translate`."""

    text_document: types.TextDocumentIdentifier
    range: types.Range


def _create_request_type(params_type: type) -> type:
    field_types: dict[str, Any] = {"id": int | str, "method": str, "jsonrpc": str, "params": params_type}
    fields = {name: attrs.field(type=field_type) for name, field_type in field_types.items()}
    return attrs.make_class("Request", fields)


REQUEST_TYPES = {
    TRANSLATE: _create_request_type(TranslateParams),
    ALIGNED_WORDS: _create_request_type(types.TextDocumentPositionParams),
    SENTENCE_RANGE: _create_request_type(types.TextDocumentPositionParams),
    CHECKSUM: _create_request_type(types.TextDocumentIdentifier),
}
