"""Widens spans of Japanese to whole inflected words. The alignment's own words are too short to read: 長|さ."""

import re
from collections.abc import Iterable
from itertools import pairwise

from seqassist.engine.text.spans import Span, merge_spans
from seqassist.engine.text.unicode import KANJI_CHARACTERS
from seqassist.engine.translation.alignment.word_segmentation import FUNCTION_WORDS, KNOWN_WORDS, split_japanese_words

_KANJI = f"[々{KANJI_CHARACTERS}]"
_HIRAGANA = "[ぁ-ゖ]"
# Auxiliaries that translate an English word of their own, such as "not", "can" or "should".
_MODAL_AUXILIARIES = frozenset("ません ない なかっ なく なけれ たい でき できる べき ください".split())
_ENDINGS = _MODAL_AUXILIARIES | frozenset(
    """
    さ し する すれ せ せる れ れる られ られる て た たら たり ば ん ら ます ました ましょう いる います いました いた
    """.split()
)
_PARTICLES = FUNCTION_WORDS - _ENDINGS - {"ある", "あり", "あっ", "なる", "なり", "なっ"}
_STEM_END_PATTERN = re.compile(f"{_KANJI}|{_HIRAGANA}|[ァ-ヺー]")
_HIRAGANA_PATTERN = re.compile(f"{_HIRAGANA}+")
# The stem of a verb with such an ending is one kanji, so that the kanji before it are another word: 2回|呼び.
_VERB_STEM_PATTERN = re.compile(f"(?<={_KANJI})(?={_KANJI}[ぎびみりえけげべめ])")
# These match at a word boundary that is inside a word, although the next word is not in `_ENDINGS`.
_INNER_BOUNDARY_PATTERN = re.compile(
    rf"""(?x)
      (?<={_KANJI}[きぎしちびみりえけげせべめれ]) (?<!少し|再び) {_KANJI}(?!{_KANJI})  # 呼び|出す
    | (?<={_KANJI}い) (?<!{_KANJI}..) (?:[合換込出返]{_HIRAGANA}|方(?!{_KANJI}))  # 問い|合わせ
    | (?<={_KANJI}) (?<!{_KANJI}.) [かや][さしすせ] | (?<={_KANJI}[かや]) (?<!{_KANJI}..) [さしすせ]  # 増|や|し
    | (?<={_KANJI}ん) [でだ] | (?<=ません) でした | (?<=し) よう | (?<=ない) でください  # 読ん|で
    | (?<=ないで) ください | (?<={_KANJI}) たち
    | (?<=か) どうか | (?<=かどう) か | (?<=[おご]) {_KANJI}
    """
)


def _split_words(text: str) -> list[Span]:
    stem_starts = [match.start() for match in _VERB_STEM_PATTERN.finditer(text)]
    return [
        word
        for start, end in split_japanese_words(text, [], ())
        for word in pairwise([start, *(offset for offset in stem_starts if start < offset < end), end])
    ]


def _continues_word(text: str, previous_word: Span, word: Span) -> bool:
    """Return whether `word` of `text` belongs to the same inflected word as `previous_word`."""
    if previous_word[1] != word[0]:
        return False
    if _INNER_BOUNDARY_PATTERN.match(text, word[0]):
        return True
    previous_text = text[slice(*previous_word)]
    word_text = text[slice(*word)]
    is_ending = word_text in _ENDINGS or bool(_HIRAGANA_PATTERN.fullmatch(word_text) and word_text not in KNOWN_WORDS)
    return is_ending and previous_text not in _PARTICLES and bool(_STEM_END_PATTERN.match(previous_text[-1]))


def _find_inflected_words(text: str, words: list[Span]) -> list[Span]:
    inflected_words = words[:1]
    for previous_word, word in pairwise(words):
        start = inflected_words.pop()[0] if _continues_word(text, previous_word, word) else word[0]
        inflected_words.append((start, word[1]))
    return inflected_words


def widen_to_inflected_words(text: str, spans: Iterable[Span]) -> list[Span]:
    """Return `spans` of the Japanese `text`, widened over stems and endings, merged and sorted.

    A part of a compound noun is not widened, and neither is a modal auxiliary towards its verb.
    """
    words = _split_words(text)
    inflected_words = _find_inflected_words(text, words)
    modal_starts = {
        start
        for start, end in words
        if text[start:end] in _MODAL_AUXILIARIES and not re.fullmatch(f"{_KANJI}[たな]", text[start - 1 : start + 1])
    }

    def find_enclosing_word(boundary: int) -> Span:
        """Return the inflected word that `boundary` splits, or else the empty span at `boundary`."""
        touches_hiragana = _HIRAGANA_PATTERN.search(text, max(0, boundary - 1), boundary + 1)
        enclosing_words = (word for word in inflected_words if touches_hiragana and word[0] < boundary < word[1])
        return next(enclosing_words, (boundary, boundary))

    return merge_spans(
        [
            (start if start in modal_starts else find_enclosing_word(start)[0], find_enclosing_word(end)[1])
            for start, end in spans
        ]
    )
