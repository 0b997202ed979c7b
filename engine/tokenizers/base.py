"""The base class of the tokenizers. They are lossless: decoding returns exactly the text that was encoded."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from seqassist.engine.text.unicode import encode_utf8, normalize_line_ends

BOS_EOS_TOKEN_ID = 1  # Starts a document, and ends a sentence.

# SentencePiece writes a space as U+2581 and rejects a lone surrogate, so these are encoded as byte tokens.
_BYTE_FALLBACK_PATTERN = re.compile("([\u2581\ud800-\udfff])")


def normalize_whitespace(text: str) -> str:
    """Return `text` with LF line ends and tabs expanded, so that completion does not depend on editor settings."""
    return normalize_line_ends(text).replace("\t", "    ")


def pad_sequences(sequences: Sequence[Sequence[int]]) -> np.ndarray:
    """Return `sequences` as one array, right-padded with token 0, which no text encodes to."""
    array = np.zeros((len(sequences), max(map(len, sequences))), dtype=np.int64)
    for row, sequence in zip(array, sequences, strict=True):
        row[: len(sequence)] = sequence
    return array


class Tokenizer(ABC):
    """A subword tokenizer. Control tokens have the lowest IDs and no bytes, so no text can encode to one."""

    file: ClassVar[str]  # The name of the tokenizer's file in a model directory.
    serialized: bytes  # The content of that file.
    controls: dict[str, int]  # The IDs of the control tokens, by name.
    token_bytes: list[bytes]  # The bytes of each token, by ID.
    _byte_tokens: Sequence[int]

    def __len__(self) -> int:
        return len(self.token_bytes)

    @abstractmethod
    def _encode(self, text: str) -> list[int]:
        """Return the tokens of `text`, which has no match of `_BYTE_FALLBACK_PATTERN`."""

    def encode(self, text: str) -> list[int]:
        """Return the token IDs of `text`."""
        tokens: list[int] = []
        for index, segment in enumerate(_BYTE_FALLBACK_PATTERN.split(text)):
            tokens += [self._byte_tokens[byte] for byte in encode_utf8(segment)] if index % 2 else self._encode(segment)
        return tokens

    def is_latin_word(self, token: int) -> bool:
        """Return whether `token` starts with a space followed by an ASCII letter."""
        piece = self.token_bytes[token]
        return piece.startswith(b" ") and piece[1:2].isalpha()

    def decode_bytes(self, tokens: Iterable[int], control_bytes: bytes = b"") -> bytes:
        """Return the bytes of `tokens`, with `control_bytes` for each control token."""
        return b"".join([self.token_bytes[token] or control_bytes for token in tokens])

    def decode(self, tokens: Iterable[int], control_bytes: bytes = b"") -> str:
        """Return the text of `tokens`, with `control_bytes` for each control token. Invalid UTF-8 is dropped."""
        return self.decode_bytes(tokens, control_bytes).decode("utf-8", "ignore")
