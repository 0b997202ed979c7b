"""Writes each RFC 2119 keyword after its Japanese, because the model gives MUST and SHOULD the same translation."""

import re

import numpy as np

from seqassist.engine.tokenizers.base import Tokenizer
from seqassist.engine.translation.postprocessing.copy_repair import AlignedTokens
from seqassist.engine.translation.preprocessing.mapped_sentence import MappedSentence
from seqassist.engine.translation.preprocessing.normalization import REQUIREMENT_KEYWORD_PATTERN

_CLAUSE_END_PATTERN = re.compile(r"[、。：:;（(]|(?<=[すん])が")
_MAX_MODAL_TOKENS = 5
# These modals state an obligation or a probability. Each replacement follows the same verb form as its key.
_MODAL_REPLACEMENTS = {
    "SHOULD": {"必要があります": "べきです", "必要があり": "べきであり", "必要がある": "べきである"},
    "MAY": dict.fromkeys(["可能性があります", "場合があります", "ことがあります", "かもしれません"], "ことができます"),
}


def _splice_tokens(target: AlignedTokens, replaced: slice, tokens: list[int], weights: np.ndarray) -> AlignedTokens:
    """Return `target` with `tokens` in place of the slice `replaced`. Each of them has the attention `weights`."""
    rows = [target.attention[: replaced.start], np.tile(weights, (len(tokens), 1)), target.attention[replaced.stop :]]
    return AlignedTokens(
        [*target.tokens[: replaced.start], *tokens, *target.tokens[replaced.stop :]],
        np.concatenate(rows, dtype=np.float32),
    )


def _split_at_clause_end(tokenizer: Tokenizer, target: AlignedTokens, start: int) -> tuple[AlignedTokens, int]:
    """Return `target` with a token boundary at the first clause end from the index `start`, and the index of it."""
    previous_piece = ""
    for index in range(start, len(target.tokens)):
        piece = tokenizer.token_bytes[target.tokens[index]].decode("utf-8", "ignore")
        if clause_end := _CLAUSE_END_PATTERN.search(previous_piece + piece, len(previous_piece)):
            offset = clause_end.start() - len(previous_piece)
            prefix = tokenizer.encode(piece[:offset])
            tokens = [*prefix, *tokenizer.encode(piece[offset:])]
            return _splice_tokens(target, slice(index, index + 1), tokens, target.attention[index]), index + len(prefix)
        previous_piece = piece
    return target, len(target.tokens)


def _replace_modal(tokenizer: Tokenizer, target: AlignedTokens, end: int, keyword: str) -> AlignedTokens:
    """Return `target` with the modal for `keyword` in place of a misleading one that ends at the index `end`."""
    for start in reversed(range(max(0, end - _MAX_MODAL_TOKENS), end)):
        text = tokenizer.decode(target.tokens[start:end], b"\0")
        for modal, replacement in _MODAL_REPLACEMENTS.get(keyword, {}).items():
            if text.endswith(modal):
                tokens = tokenizer.encode(text.removesuffix(modal) + replacement)
                return _splice_tokens(target, slice(start, end), tokens, target.attention[start:end].mean(0))
    return target


def _insert_keyword(tokenizer: Tokenizer, target: AlignedTokens, keyword: str, is_keyword: np.ndarray) -> AlignedTokens:
    """Insert `keyword` at the end of the clause that attends most to the source tokens in the mask `is_keyword`."""
    target, index = _split_at_clause_end(tokenizer, target, int((target.attention @ is_keyword).argmax()))
    keyword_tokens = tokenizer.encode(f"({keyword})")
    target = _splice_tokens(target, slice(index, index), keyword_tokens, is_keyword / is_keyword.sum())
    return _replace_modal(tokenizer, target, index, keyword)


def annotate_keywords(
    tokenizer: Tokenizer, source: MappedSentence, source_tokens: list[int], target: AlignedTokens
) -> AlignedTokens:
    """Add to `target` each keyword of `source` that the model read in lowercase. `source_tokens` ends with EOS."""
    keywords = list(REQUIREMENT_KEYWORD_PATTERN.finditer(source.original.text))
    if not keywords or not target.tokens:
        return target
    edited_spans = source.edited.get_token_spans(tokenizer, source_tokens[:-1])
    for keyword in keywords:
        is_keyword = np.zeros(len(source_tokens), dtype=np.float32)
        for index, span in enumerate(edited_spans):
            is_reworded = not source.edited.text[slice(*span)].isupper()
            is_keyword[index] = is_reworded and source.get_original_span(span) == keyword.span(1)
        if is_keyword.any():
            target = _insert_keyword(tokenizer, target, " ".join(keyword[1].split()), is_keyword)
    return target
