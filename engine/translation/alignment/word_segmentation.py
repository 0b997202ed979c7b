"""Splits English and Japanese into words for alignment. Japanese particles and auxiliaries are separate words."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from seqassist.engine.text.spans import Span
from seqassist.engine.text.unicode import KANJI_CHARACTERS
from seqassist.engine.translation.preprocessing.accented_names import COMBINING_MARKS
from seqassist.engine.translation.preprocessing.literals import Literal, find_literals

_ENGLISH_WORD_PATTERN = re.compile(rf"\w[\w{COMBINING_MARKS}]*(?:['’]\w[\w{COMBINING_MARKS}]*)*")
_ENGLISH_WORD_OR_SYMBOL_PATTERN = re.compile(rf"{_ENGLISH_WORD_PATTERN.pattern}|\S")
_KANJI_RANGES = f"々〆ヶ{KANJI_CHARACTERS}"
_SCRIPT_RUN_PATTERN = re.compile(
    rf"(?P<kanji>[{_KANJI_RANGES}]*)(?P<kana>[ぁ-ゖ]+)|(?P<compound>[{_KANJI_RANGES}]+)|(?P<katakana>[ァ-ヺー]+)"
    rf"|[^\W{_KANJI_RANGES}ぁ-ヿ]+|\S"
)

FUNCTION_WORDS = frozenset(
    """
    は が を に へ と で の も や か から まで より など だけ しか ほど くらい ので のに けど けれど ながら たり
    ば て た だ な ね よ です でした でしょう だった だろう ます ました ましょう する し さ せ れ れる られ られる
    せる すれ いる います いました ある あり あっ なる なり なっ こと もの ん お ご ら たち さん いた
    """.split()
)
_CONTENT_WORDS = frozenset(
    """
    ません ない なかっ なく なけれ たい でき できる ください ため よう とき ところ これ それ あれ どれ この その
    あの どの ここ そこ どこ これら それら こちら あなた わたし だれ なに なぜ いつ いつも どう どんな そう そんな
    こんな とても すべて いくつ いくら もっと もう まだ また または および しかし ただし そして さらに すでに すぐ
    ほとんど たくさん よく ついて よって よる おいて おける もし なら たら べき かもしれ いい よい ちょっと
    たとえば つまり したがって まず のみ ありがとう こんにちは ほしい わかり わかる りんご いう いま みんな ずっと
    あまり かなり まったく うまく はず
    """.split()
)
KNOWN_WORDS = FUNCTION_WORDS | _CONTENT_WORDS
_MAX_KANA_WORD_CHARACTERS = max(map(len, KNOWN_WORDS)) + 2
_MAX_OKURIGANA_CHARACTERS = 4
_MIN_WORD_CHARACTERS_BY_GROUP = {"kanji": 2, "compound": 2, "katakana": 3}


class _Segmentation(NamedTuple):
    """A path of the Viterbi search over a run of hiragana."""

    cost: float
    boundaries: tuple[int, ...]


@lru_cache(maxsize=4096)
def _find_kana_boundaries(kana: str, follows_kanji: bool) -> tuple[int, ...]:
    """Return the minimum-cost word boundaries in `kana`. If `follows_kanji`, the first one ends the okurigana."""
    best_paths = {0: _Segmentation(0, (0,))}
    if follows_kanji:
        for end in range(1, min(len(kana.partition("を")[0]), _MAX_OKURIGANA_CHARACTERS) + 1):
            best_paths[end] = _Segmentation(0.9 * end + 0.35, (end,))
    for end in range(1, len(kana) + 1):
        paths = [best_paths[end]] if end in best_paths else []
        for start in range(max(0, end - _MAX_KANA_WORD_CHARACTERS), end):
            word = kana[start:end]
            is_okurigana = follows_kanji and start == 0 and word[0] == "い"  # 買い ます, not 買 います
            is_known = word in KNOWN_WORDS and not is_okurigana
            if is_known or "を" not in word:  # を is always a particle.
                word_cost = 1 if is_known else 1.5 + 0.8 * len(word)
                paths.append(_Segmentation(best_paths[start].cost + word_cost, (*best_paths[start].boundaries, end)))
        best_paths[end] = min(paths)
    return best_paths[len(kana)].boundaries


def _find_compound_boundaries(span: Span, token_starts: Collection[int], min_length: int) -> Iterator[int]:
    """Yield the `token_starts` in `span` that end a word of `min_length`, since the tokenizer knows common words."""
    start, end = span
    for boundary in range(start + 1, end):
        if boundary in token_starts and boundary - start >= min_length and end - boundary >= min_length - 1:
            yield boundary
            start = boundary


def _iterate_matches_and_literals(
    text: str, literals: Sequence[Literal], pattern: re.Pattern[str]
) -> Iterator[re.Match[str] | Span]:
    """Yield the spans of `literals` and the matches of `pattern` between them, in order."""
    start = 0
    for literal in literals:
        yield from pattern.finditer(text, start, literal.start)
        yield literal.start, literal.end
        start = literal.end
    yield from pattern.finditer(text, start)


def _find_spans(text: str, literals: Sequence[Literal], pattern: re.Pattern[str]) -> list[Span]:
    items = _iterate_matches_and_literals(text, literals, pattern)
    return [item if isinstance(item, tuple) else item.span() for item in items]


def split_english_words(text: str, literals: Sequence[Literal]) -> list[Span]:
    """Return the spans of the words and punctuation marks in `text`. Each of `literals` is one word."""
    return _find_spans(text, literals, _ENGLISH_WORD_OR_SYMBOL_PATTERN)


def find_word_at(english: str, index: int) -> Span | None:
    """Return the span of the word or literal at `index` of `english`, or None at a space or punctuation."""
    spans = _find_spans(english, find_literals(english), _ENGLISH_WORD_PATTERN)
    return next(((start, end) for start, end in spans if start <= index < end), None)


def split_japanese_words(text: str, literals: Sequence[Literal], token_starts: Collection[int]) -> list[Span]:
    """Return the word spans of `text`. Each of `literals` is one word, and compounds split at `token_starts`."""
    words = []
    for item in _iterate_matches_and_literals(text, literals, _SCRIPT_RUN_PATTERN):
        if isinstance(item, tuple):
            words.append(item)
            continue
        boundaries = set(item.span())
        for group, min_length in _MIN_WORD_CHARACTERS_BY_GROUP.items():
            boundaries.update(_find_compound_boundaries(item.span(group), token_starts, min_length))
        if item["kana"]:
            kana_boundaries = _find_kana_boundaries(item["kana"], bool(item["kanji"]))
            boundaries.update(item.start("kana") + boundary for boundary in kana_boundaries)
        words += pairwise(sorted(boundaries))
    return words
