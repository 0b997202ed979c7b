"""The tokenizer of an imported model: its BPE, made lossless, with IDs shifted past two control tokens."""

import json
import re
from typing import Any

from seqassist.engine.errors import SeqassistError, require_extra
from seqassist.engine.tokenizers.base import Tokenizer

TOKEN_ID_OFFSET = 2  # Added to a Hugging Face token ID, to reserve IDs for the padding and BOS/EOS tokens.

# Byte-level vocabularies represent the bytes that are not printable in Latin-1 by the code points from U+0100.
_PRINTABLE_BYTES = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_UNPRINTABLE_BYTES = sorted(set(range(256)) - set(_PRINTABLE_BYTES))
_BYTE_BY_CODE_POINT = {byte: byte for byte in _PRINTABLE_BYTES} | dict(enumerate(_UNPRINTABLE_BYTES, 0x100))
_BYTE_TOKEN_PATTERN = re.compile("<0x([0-9A-F]{2})>")


def _get_byte_token_names(model: dict[str, Any]) -> list[str]:
    if model.get("byte_fallback"):
        return [f"<0x{byte:02X}>" for byte in range(256)]
    return [chr(code) for code in sorted(_BYTE_BY_CODE_POINT, key=_BYTE_BY_CODE_POINT.__getitem__)]


def _decode_token_name(name: str, model: dict[str, Any]) -> bytes:
    if not model.get("byte_fallback"):
        return name.translate(_BYTE_BY_CODE_POINT).encode("latin-1", "ignore")
    if match := _BYTE_TOKEN_PATTERN.fullmatch(name):
        return bytes.fromhex(match[1])
    return name.replace("\u2581", " ").encode()


class HuggingFaceTokenizer(Tokenizer):
    """A tokenizer that is loaded from `stored`, a `tokenizer.json` that `from_pretrained_json` produced."""

    file = "tokenizer.json"

    def __init__(self, stored: bytes) -> None:
        with require_extra("train", "an imported model"):
            import tokenizers
        try:
            loaded: Any = tokenizers.Tokenizer.from_str(stored.decode())
            # From tokenizers 1.0 on, only a compiled tokenizer encodes.
            self._backend = loaded.compile() if hasattr(loaded, "compile") else loaded
            model = json.loads(stored)["model"]
        except Exception as error:  # The library's exceptions have no narrower base class.
            raise ValueError from error
        self.serialized = stored
        self.controls = {"<pad>": 0, "<s>": 1}
        self.token_bytes = [b""] * (TOKEN_ID_OFFSET + max(model["vocab"].values()) + 1)
        for name, token in model["vocab"].items():
            self.token_bytes[TOKEN_ID_OFFSET + token] = _decode_token_name(name, model)
        self._byte_tokens = [TOKEN_ID_OFFSET + model["vocab"][name] for name in _get_byte_token_names(model)]

    def _encode(self, text: str) -> list[int]:
        return [TOKEN_ID_OFFSET + token for token in self._backend.encode(text, add_special_tokens=False).ids]

    @classmethod
    def from_pretrained_json(cls, definition: dict[str, Any]) -> HuggingFaceTokenizer:
        """Return a lossless tokenizer for `definition`, the parsed `tokenizer.json` of a Hugging Face model.

        Special tokens are removed, as is every step that adds to the text or changes it.
        """
        model = definition["model"]
        pre_tokenizer_json = json.dumps(definition.get("pre_tokenizer"))
        if model["type"] != "BPE" or not (model.get("byte_fallback") or '"ByteLevel"' in pre_tokenizer_json):
            raise SeqassistError(f"its tokenizer is {model['type']} without bytes, which is not supported")
        if '"ByteLevel"' in pre_tokenizer_json:
            # That pre-tokenizer maps every byte itself, so the fallback never applies.
            model = {**model, "byte_fallback": False}
        elif '"ByteLevel"' in json.dumps(definition.get("normalizer")):
            raise SeqassistError("its tokenizer has a ByteLevel normalizer, which is not supported")
        special_names = {token["content"] for token in definition["added_tokens"] if token["special"]}
        merges = [merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"]]
        merges = [merge for merge in merges if special_names.isdisjoint([*merge, "".join(merge)])]
        vocabulary = {name: token for name, token in model["vocab"].items() if name not in special_names}
        # The library silently drops a byte that has no token.
        missing_byte_names = [name for name in _get_byte_token_names(model) if name not in vocabulary]
        first_unused_id = 1 + max(*model["vocab"].values(), *(token["id"] for token in definition["added_tokens"]))
        vocabulary |= {name: token for token, name in enumerate(missing_byte_names, first_unused_id)}
        lossless_definition = {
            "version": definition["version"],
            "model": {**model, "vocab": vocabulary, "merges": merges, "unk_token": None},
        }
        if model.get("byte_fallback"):
            lossless_definition["normalizer"] = {"type": "Replace", "pattern": {"String": " "}, "content": "\u2581"}
        else:
            lossless_definition["pre_tokenizer"] = json.loads(
                pre_tokenizer_json.replace('"add_prefix_space": true', '"add_prefix_space": false')
            )
        return cls(json.dumps(lossless_definition).encode())
