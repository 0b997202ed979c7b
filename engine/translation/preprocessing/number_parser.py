"""Converts "twenty-five" and "2.5 million" to digits and Japanese units, because the model cannot do arithmetic."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise, zip_longest
from typing import NamedTuple

from seqassist.engine.text.lexicon import CARDINALS, ORDINALS, SCALES

MAX_UNCONVERTED_VALUE = 12  # The model needs the word itself in phrases such as "the two" and "one another".
MAX_RANGE_RATIO = 5  # Both bounds of "2 to 10 million" are in millions, but those of "1 to 10 million" may not be.
MAX_PHRASE_CHARACTERS = 300

_JAPANESE_UNITS = {"兆": 10**12, "億": 10**8, "万": 10**4}
_CARDINAL_REGEX = rf"(?:{'|'.join(CARDINALS)})\b"
_SCALE_REGEX = rf"(?:{'|'.join(SCALES)})\b"
# A phrase includes ordinals and fractions, so that no part of "one hundred and twenty-fifth" parses as an amount.
_ORDINAL_REGEX = rf"(?:{'|'.join(word for word in ORDINALS if word != 'second')}|(?<=-)second|hundredth)s?\b"
_FIRST_WORD_REGEX = rf"(?:{_CARDINAL_REGEX}|{_SCALE_REGEX}|(?<!-)(?:half\s+)?a(?=\s+{_SCALE_REGEX}))"
# A phrase continues after a scale only if another follows: "five million three years ago", "a thousand, two of them".
_BEFORE_SCALE_REGEX = rf"(?=,?\s+(?:(?:and|{_CARDINAL_REGEX})[-\s]+){{0,4}}{_SCALE_REGEX})"
_SEPARATOR_REGEX = (
    rf"(?:(?<=illion|ousand){_BEFORE_SCALE_REGEX},|(?<!illion)|{_BEFORE_SCALE_REGEX})"
    rf"(?:-|\s+(?:and\s+(?:a\s+half\s+(?={_SCALE_REGEX}))?|(?<!\bat one )point\s+(?={_CARDINAL_REGEX}))?)"
)
_DIGITS_REGEX = r"(?<!\d[.,:])[0-9]{1,9}(?:,[0-9]{3}){0,2}(?:\.[0-9]{1,9})?(?![.,:]?\d)"
_PHRASE_PATTERN = re.compile(
    rf"(?i)\b(?:{_DIGITS_REGEX}(?:\s+{_SCALE_REGEX})*"
    rf"|{_FIRST_WORD_REGEX}(?:{_SEPARATOR_REGEX}(?:{_CARDINAL_REGEX}|{_SCALE_REGEX}|{_ORDINAL_REGEX}))*)"
)
# The grammar has one symbol per word: d for 0-9, t for 10-19, T for the tens, N for digits, and those below.
_SYMBOLS = {"and": "&", "point": ".", "hundred": "h", "thousand": "k", "million": "m", "billion": "b", "trillion": "r"}
_BELOW_HUNDRED_REGEX = r"(?:Td?|[dt])"
_GROUP_REGEX = rf"(?:{_BELOW_HUNDRED_REGEX}(?:h(?:&?{_BELOW_HUNDRED_REGEX})?)?(?:\.d+)?|Nh?)"
_GRAMMAR_PATTERN = re.compile("".join(f"(?:{_GROUP_REGEX}{scale}&?)?" for scale in "rbmk") + f"{_GROUP_REGEX}?(?<!&)")
_IDIOM_REPLACEMENTS = {r"^half a\b": "0.5", r"^a\b": "one", r"\band a half\b": "point five"}
_LIST_SEPARATOR_PATTERN = re.compile(r",?\s+and\s+|,\s+")
_RANGE_SEPARATOR_PATTERN = re.compile(r"(?:\s+(?:to|or|(?P<and>and))\s+|\s?[-–]\s?)[$€£¥]?")
_TRAILING_CARDINAL_PATTERN = re.compile(rf"(?:ty|hundred|thousand)\s+{_CARDINAL_REGEX}\Z")
_BETWEEN_PATTERN = re.compile(r"(?i)\bbetween\s+[$€£¥]?\Z")
_FROM_PATTERN = re.compile(r"(?i)\b(?:from|between)\s+\Z")
_MULTIPLIERS = {"ten": 10, **SCALES}
_MAGNITUDE_PATTERN = re.compile(
    rf"(?ai)\b(?:ten|hundred)s(?:\s+of\s+(?:{'|'.join(SCALES)})s\b){{1,2}}"
    r"(?:\s+of(?=\s+(?!(?:the[ms]?e?|those|us|you|which|whom|its|our|your|their)\b)\w))?"
)
_POWER_NAMES = {"1": "", "10": "十", "100": "百", "1000": "千"}


class NumericPhrase(NamedTuple):
    """The span of a phrase in the source, and its `japanese` notation."""

    start: int
    end: int
    japanese: str


@dataclass(frozen=True)
class Amount:
    """A cardinal number and its span in the source."""

    start: int
    end: int
    value: Decimal
    trailing_scales: tuple[int, ...]
    needs_conversion: bool  # This is false for plain digits and for a small number word.

    @property
    def japanese(self) -> str:
        """The value in digits with the units 万, 億 and 兆."""
        remainder = self.value
        text = ""
        for unit, unit_value in _JAPANESE_UNITS.items():
            count, remainder = divmod(remainder, unit_value)
            text += f"{count:f}{unit}" if count else ""
        return text + (f"{remainder.normalize():f}" if remainder or not text else "")


def _get_symbol(word: str) -> str:
    if word in CARDINALS:
        return "d" if CARDINALS[word] < 10 else "t" if CARDINALS[word] < 20 else "T"
    return "N" if word[0].isdigit() else _SYMBOLS.get(word, "?")


def _compute_value(words: list[str]) -> Decimal:
    total = Decimal(0)
    group_value = Decimal(0)
    digit_weight = Decimal(1)
    for word in words:
        if word == "hundred":
            group_value *= 100
        elif word in SCALES:
            total += group_value * SCALES[word]
            group_value = Decimal(0)
            digit_weight = Decimal(1)
        elif word != "and":
            group_value += digit_weight * Decimal(CARDINALS.get(word, 0 if word == "point" else word))
            if word == "point" or digit_weight < 1:
                digit_weight /= 10
    return total + group_value


def _parse_amount(text: str, start: int, end: int) -> Amount | None:
    """Parse `text[start:end]`. Return None if it is not a cardinal, such as "nineteen eighty-four" or "ten thirty"."""
    phrase = " ".join(text[start:end].lower().replace("-", " ").replace(",", "").split())
    for idiom_regex, replacement in _IDIOM_REPLACEMENTS.items():
        phrase = re.sub(idiom_regex, replacement, phrase)
    words = phrase.split()
    if not _GRAMMAR_PATTERN.fullmatch("".join(map(_get_symbol, words))):
        return None
    value = _compute_value(words)
    trailing_scales = tuple(SCALES[word] for word in words[-2:] if word in SCALES) if words[-1] in SCALES else ()
    needs_conversion = len(words) > 1 or (not phrase[0].isdigit() and value > MAX_UNCONVERTED_VALUE)
    return Amount(start, end, value, trailing_scales, needs_conversion)


def _follows_between(text: str, start: int) -> bool:
    return bool(_BETWEEN_PATTERN.search(text, max(0, start - 20), start))


def _parse_phrase(text: str, start: int, end: int) -> list[Amount]:
    """Parse `text[start:end]` as one amount, or as two that "and" or a comma separates."""
    split_parses = [
        [_parse_amount(text, start, separator.start()), _parse_amount(text, separator.end(), end)]
        for separator in _LIST_SEPARATOR_PATTERN.finditer(text, start, end)
    ]
    whole_parse = [_parse_amount(text, start, end)]
    parses = [*split_parses, whole_parse] if _follows_between(text, start) else [whole_parse, *split_parses]
    if text.startswith("-", end):  # A count precedes a compound modifier in "two twenty-core machines".
        parses += [
            [_parse_amount(text, start, space.start()), _parse_amount(text, space.end(), end)]
            for space in re.compile(r"\s+").finditer(text, start, end)
        ]
    return next(([amount for amount in parse if amount] for parse in parses if all(parse)), [])


def _apply_range_scale(text: str, lower: Amount, upper: Amount) -> Amount:
    """Return `lower` with the scale of `upper` if they form a range such as "5 to 10 million"."""
    separator = _RANGE_SEPARATOR_PATTERN.fullmatch(text, lower.end, upper.start)
    if separator and upper.trailing_scales and (not separator["and"] or _follows_between(text, lower.start)):
        for scale in (upper.trailing_scales[-1], math.prod(upper.trailing_scales)):
            if lower.value * scale < upper.value <= MAX_RANGE_RATIO * lower.value * scale:
                return replace(lower, value=lower.value * scale, needs_conversion=True)
    return lower


def _is_explicit_range(text: str, lower: Amount, upper: Amount) -> bool:
    has_separator = _RANGE_SEPARATOR_PATTERN.fullmatch(text, lower.end, upper.start)
    return bool(has_separator and _FROM_PATTERN.search(text, max(0, lower.start - 20), lower.start))


def find_magnitudes(text: str) -> Iterator[NumericPhrase]:
    """Yield the orders of magnitude in `text`: "hundreds of thousands" is 数十万."""
    for match in _MAGNITUDE_PATTERN.finditer(text):
        value = math.prod(_MULTIPLIERS[word.removesuffix("s")] for word in match[0].lower().split()[::2])
        for unit, unit_value in _JAPANESE_UNITS.items():
            if (power_name := _POWER_NAMES.get(str(value // unit_value))) is not None:
                yield NumericPhrase(*match.span(), f"数{power_name}{unit}")


def find_amounts(text: str) -> Iterator[NumericPhrase]:
    """Yield the amounts in `text` that need conversion, in order."""
    phrases = (match for match in _PHRASE_PATTERN.finditer(text) if len(match[0]) <= MAX_PHRASE_CHARACTERS)
    amounts = [amount for phrase in phrases for amount in _parse_phrase(text, *phrase.span())]
    # Both bounds of "from twenty to five" become digits, or the model reads the word as an hour.
    for index, (lower, upper) in enumerate(pairwise(amounts.copy())):
        if lower.needs_conversion != upper.needs_conversion and _is_explicit_range(text, lower, upper):
            amounts[index : index + 2] = [
                replace(bound, needs_conversion=bound.needs_conversion or text[bound.start].isalpha())
                for bound in (lower, upper)
            ]
    for amount, next_amount in zip_longest(amounts, amounts[1:]):
        if next_amount:
            amount = _apply_range_scale(text, amount, next_amount)
        # The number in "twenty one-line changes" is not 21.
        is_hyphenated = text.startswith("-", amount.end)
        is_ambiguous = is_hyphenated and _TRAILING_CARDINAL_PATTERN.search(text, amount.start, amount.end)
        if amount.needs_conversion and not is_ambiguous:
            yield NumericPhrase(amount.start, amount.end, amount.japanese)
