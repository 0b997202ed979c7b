"""Repairs misspelled copies of names and terms, which the model copies from the source one token at a time."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from seqassist.engine.text.unicode import count_characters
from seqassist.engine.tokenizers.base import Tokenizer
from seqassist.engine.translation.postprocessing.hallucination import LATIN_WORD_PATTERN, find_hallucinated_words

MIN_SIMILARITY_RATIO = 0.6  # Between a misspelled copy and the source word.
ATTENTION_SMOOTHING = 0.1


class AlignedTokens(NamedTuple):
    """Target tokens and their attention [tokens, source tokens]."""

    tokens: list[int]
    attention: np.ndarray


class _Word(NamedTuple):
    """A Latin word, and the tokens that spell it."""

    text: str
    token_slice: slice


def _decode_words(tokenizer: Tokenizer, tokens: Sequence[int]) -> tuple[str, list[_Word]]:
    """Return the text of `tokens`, and its Latin-script words that start and end at token boundaries."""
    pieces = [tokenizer.decode_bytes([token], b"\0") for token in tokens]
    token_ends = accumulate(map(count_characters, pieces))
    token_index_by_offset = {end: index for index, end in enumerate(token_ends, 1)} | {0: 0}
    text = b"".join(pieces).decode("utf-8", "surrogatepass")
    words = []
    for match in LATIN_WORD_PATTERN.finditer(text):
        start, end = match.span()
        if start not in token_index_by_offset and text[start - 1] == " ":
            start -= 1
        if start in token_index_by_offset and end in token_index_by_offset:
            words.append(_Word(match[0], slice(token_index_by_offset[start], token_index_by_offset[end])))
    return text, words


def _find_source_word(copy: _Word, source_words: list[_Word], attention: np.ndarray) -> _Word | None:
    best_word = None
    best_score = 0.0
    for word in source_words:
        similarity = SequenceMatcher(None, copy.text.lower(), word.text.lower()).ratio()
        score = similarity * float(attention[copy.token_slice, word.token_slice].sum() + ATTENTION_SMOOTHING)
        if similarity >= MIN_SIMILARITY_RATIO and score > best_score:
            best_word = word
            best_score = score
    return best_word


def repair_copied_words(
    tokenizer: Tokenizer, source_tokens: Sequence[int], tokens: list[int], attention: np.ndarray
) -> AlignedTokens:
    """Replace each hallucinated word in `tokens` with the similar source word that has most of its `attention`."""
    source_text, source_words = _decode_words(tokenizer, source_tokens)
    target_text, target_words = _decode_words(tokenizer, tokens)
    hallucinated_words = find_hallucinated_words(source_text, target_text)
    for copy in reversed(target_words):
        if copy.text in hallucinated_words and (source_word := _find_source_word(copy, source_words, attention)):
            start = copy.token_slice.start
            end = copy.token_slice.stop
            word_tokens = source_tokens[source_word.token_slice]
            prefix = " " if tokenizer.token_bytes[tokens[start]].startswith(b" ") else ""
            replacement = tokenizer.encode(prefix + tokenizer.decode(word_tokens).lstrip())
            replacement_attention = np.zeros((len(replacement), len(source_tokens)), dtype=np.float32)
            replacement_attention[:, source_word.token_slice] = 1 / len(word_tokens)
            tokens = [*tokens[:start], *replacement, *tokens[end:]]
            attention = np.concatenate([attention[:start], replacement_attention, attention[end:]])
    return AlignedTokens(tokens, attention)
