"""Prepares sentence pairs for training: a politeness tag for the Japanese, and augmentation of the English."""

import re
from dataclasses import replace

from seqassist.engine.translation.preprocessing.masking import PLAIN_TOKEN, POLITE_TOKEN, MaskedSentence

MAX_HEADING_CHARACTERS = 49

_POLITE_ENDING_PATTERN = re.compile(
    "(?:です|ます|ません|ました|でした|ましょう|でしょう|ください|下さい)[かがねよ]{0,2}[^\\w]*$"
)
# Without a final period, other hiragana end a noun or a particle, as in 書き込み and はじめに.
_PREDICATE_PATTERN = re.compile("(?:[ぁ-ん][^\\w]*[。！？!?]|[うくぐすつぬぶむるただい])[^\\w]*$")
_GREETING_PATTERN = re.compile("(?:こんにちは|こんばんは|ようこそ|さようなら|^はい|^いいえ)[^\\w]*$")
_LONG_WORD_INITIAL_PATTERN = re.compile(r"(?<![\w'])[a-z](?=\w{3})")


def get_style_token(japanese: str) -> str:
    """Return the control token for the politeness of `japanese`.

    A phrase without a predicate suits both styles, so it gets the polite token, which inference uses.
    """
    is_plain = _PREDICATE_PATTERN.search(japanese) and not (
        _POLITE_ENDING_PATTERN.search(japanese) or _GREETING_PATTERN.search(japanese)
    )
    return PLAIN_TOKEN if is_plain else POLITE_TOKEN


def augment_source(source: MaskedSentence, random_value: float) -> MaskedSentence:
    """Vary the final period and the case of `source`, as selected by `random_value`, which is uniform in [0, 1).

    Comments and headings often lack a period or an initial capital, or use title case.
    """
    text = source.text
    if random_value < 0.12:
        text = text.removesuffix(".")
    if 0.08 < random_value < 0.15:
        text = text[0].lower() + text[1:]
    elif 0.15 < random_value < 0.17:
        text = text.lower()
    elif 0.17 < random_value < 0.25 and len(text) <= MAX_HEADING_CHARACTERS and not text.endswith("."):
        text = _LONG_WORD_INITIAL_PATTERN.sub(lambda match: match[0].upper(), text)
    return replace(source, text=text) if text.isascii() and source.text.isascii() else source
