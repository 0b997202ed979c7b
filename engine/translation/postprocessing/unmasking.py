"""Converts the decoder's tokens to Japanese text in which every literal of the source is restored."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from seqassist.engine.text.unicode import starts_character
from seqassist.engine.tokenizers.base import Tokenizer
from seqassist.engine.translation.postprocessing.copy_repair import AlignedTokens, repair_copied_words
from seqassist.engine.translation.postprocessing.counter_repair import repair_counter_suffixes
from seqassist.engine.translation.postprocessing.keyword_annotation import annotate_keywords
from seqassist.engine.translation.preprocessing.literals import Literal
from seqassist.engine.translation.preprocessing.mapped_sentence import MappedSentence
from seqassist.engine.translation.preprocessing.masking import MaskedSentence, remove_japanese_spacing

_MARKUP_BYTES = b"*`"  # The training data contains these, so the model adds them to headings and warnings.


def _find_printable_indices(tokenizer: Tokenizer, tokens: Sequence[int]) -> Iterator[int]:
    """Yield the indices of `tokens`, except those of invalid UTF-8 or unprintable characters."""
    starts = [index for index, token in enumerate(tokens) if starts_character(tokenizer.token_bytes[token])]
    for start, end in pairwise([*starts, len(tokens)]):
        token_bytes = tokenizer.decode_bytes(tokens[start:end])
        text = token_bytes.decode("utf-8", "ignore")
        if text.encode() == token_bytes and text.isprintable():
            yield from range(start, end)


def _remove_invalid_tokens(
    tokenizer: Tokenizer, source_tokens: Sequence[int], tokens: list[int], attention: np.ndarray
) -> AlignedTokens:
    """Remove the unprintable `tokens`, and those that are only markup which the source lacks."""
    spurious_bytes = bytes(set(_MARKUP_BYTES) - set(tokenizer.decode_bytes(source_tokens)))
    pieces = [tokenizer.token_bytes[token].strip() for token in tokens]
    kept_indices = [
        index
        for index in _find_printable_indices(tokenizer, tokens)
        if pieces[index].strip(spurious_bytes) or not pieces[index]
    ]
    return AlignedTokens([tokens[index] for index in kept_indices], attention[kept_indices])


def _restore_placeholders(
    tokenizer: Tokenizer, source_tokens: Sequence[int], tokens: list[int], attention: np.ndarray
) -> AlignedTokens:
    """Append the missing placeholders in parentheses, and align every placeholder with itself in the source."""
    missing_placeholders = [
        token for token in dict.fromkeys(source_tokens[:-1]) if not tokenizer.token_bytes[token] and token not in tokens
    ]
    tokens = list(tokens)
    for index, token in enumerate(missing_placeholders):
        tokens += [*tokenizer.encode("、" if index else "（"), token]
    if missing_placeholders:
        tokens += tokenizer.encode("）")
    padded_attention = np.zeros((len(tokens), len(source_tokens)), dtype=np.float32)
    padded_attention[: len(attention)] = attention
    for row, token in zip(padded_attention, tokens, strict=True):
        if not tokenizer.token_bytes[token]:
            row[:] = (row + 1e-6) * np.equal(source_tokens, token)
            row /= row.sum()
    return AlignedTokens(tokens, padded_attention)


def repair_hypothesis(
    tokenizer: Tokenizer,
    source_tokens: list[int],
    tokens: list[int],
    attention: np.ndarray,
    literals: dict[int, Literal],
    source: MappedSentence,
) -> AlignedTokens:
    """Apply every repair to `tokens` and their `attention`. `literals` maps placeholder tokens to their literals."""
    tokens, attention = _remove_invalid_tokens(tokenizer, source_tokens, tokens, attention)
    tokens, attention = repair_copied_words(tokenizer, source_tokens, tokens, attention)
    tokens, attention = repair_counter_suffixes(tokenizer, tokens, attention, literals, source.edited.text)
    tokens, attention = annotate_keywords(tokenizer, source, source_tokens, AlignedTokens(tokens, attention))
    return _restore_placeholders(tokenizer, source_tokens, tokens, attention)


def unmask_tokens(tokenizer: Tokenizer, tokens: Sequence[int], literals: dict[int, Literal]) -> MaskedSentence:
    """Decode `tokens`, replacing each placeholder token with the text of its entry in `literals`."""
    text = ""
    segment_start = 0
    target_literals: list[Literal] = []
    for index, token in enumerate([*tokens, None]):
        if token is not None and token not in literals:
            continue
        segment = remove_japanese_spacing(tokenizer.decode(tokens[segment_start:index])).rstrip()
        text += segment if text else segment.lstrip()
        segment_start = index + 1
        if token is not None:
            literal = literals[token]
            follows_ascii_word = text[-1:].isascii() and (text[-1:].isalnum() or text.endswith((",", ":")))
            if follows_ascii_word or (target_literals and not segment):
                text += " "
            target_literals.append(replace(literal, start=len(text), end=len(text) + len(literal.text)))
            text += literal.text
    return MaskedSentence(text, target_literals, is_japanese=True)
