"""Repairs the counter suffix after a number. The model sees only a placeholder, so it generates 12つ and 4:30時."""

import re
from typing import NamedTuple

import numpy as np

from seqassist.engine.tokenizers.base import Tokenizer
from seqassist.engine.translation.postprocessing.copy_repair import AlignedTokens
from seqassist.engine.translation.preprocessing.literals import Literal


class _CounterRule(NamedTuple):
    """If a number and the text after it match, `replacement` replaces the first character of that text."""

    number_regex: str
    suffix_regex: str
    replacement: str


_DEFAULT_RULES = [
    _CounterRule(r"\d\d?(?::\d\d){1,2}", "時(?![間点刻])", ""),
    _CounterRule(".{2,}", "つ(?![いきけづ])", "個"),
]
# A time or a date is complete, so it takes no suffix.
_TIME_RULES = [_CounterRule(".*", "時(?![間点刻])|[分秒日月年つ個回番]|[件人名歳本枚度点号](?![一-鿿])", "")]
_TIME_RULE_NAMES = ("clock-time", "date")
_PERIOD_PATTERN = re.compile("(?:午前|午後)\\Z")
_AGE_RULES = [_CounterRule(".*", "年代", ""), _CounterRule(".*", "[人個歳秒つ]|年(?!代)", "代")]
_DECADE_REGEX = r"(?:(?:early|mid|late)[-\s]+)?[1-9]0['’]?s\b"
_AGE_PATTERN = re.compile(
    rf"(?i)\b(?:my|your|his|her|our|their)\s+{_DECADE_REGEX}(?:,?\s+(?:(?:and|or|to)\s+)?{_DECADE_REGEX})*"
)


def _find_ages(source_text: str) -> set[str]:
    """Return the numbers that occur only as ages ("in their 30s"), because equal numbers share a placeholder."""
    age_text = " ".join(_AGE_PATTERN.findall(source_text))
    other_text = _AGE_PATTERN.sub("", source_text)
    return set(re.findall(r"\d+", age_text)) - set(re.findall(r"\d+", other_text))


def _select_rules(literal: Literal, source_text: str, ages: set[str]) -> list[_CounterRule]:
    if literal.rule_name in _TIME_RULE_NAMES:
        has_unit = re.match(r"[- ](?:of an? )?(?:second|minute|day|month|year)", source_text[literal.end :])  # 1/2 day
        return [] if has_unit else _TIME_RULES
    return _AGE_RULES if literal.text in ages else _DEFAULT_RULES


def repair_counter_suffixes(
    tokenizer: Tokenizer, tokens: list[int], attention: np.ndarray, literals: dict[int, Literal], source_text: str
) -> AlignedTokens:
    """Correct the counter after each number in `tokens`. `literals` maps placeholder tokens to their literals."""
    ages = _find_ages(source_text)
    repaired_tokens: list[int] = []
    original_indices: list[int] = []
    for index, token in enumerate(tokens):
        replacement = [token]
        literal = literals.get(tokens[index - 1]) if index else None
        if literal and literal.kind == "number" and (piece := tokenizer.token_bytes[token].decode("utf-8", "ignore")):
            suffix = tokenizer.decode(tokens[index : index + 3], b" ")
            for rule in _select_rules(literal, source_text, ages):
                if re.fullmatch(rule.number_regex, literal.text) and re.match(rule.suffix_regex, suffix):
                    replacement = tokenizer.encode(rule.replacement + piece[1:])
        next_literal = literals.get(tokens[index + 1]) if index + 1 < len(tokens) else None
        if next_literal and next_literal.rule_name == "clock-time":  # The model guesses 午前 or 午後 for any time.
            text, period_count = _PERIOD_PATTERN.subn("", tokenizer.decode_bytes(replacement).decode("utf-8", "ignore"))
            replacement = tokenizer.encode(text) if period_count else replacement
        repaired_tokens += replacement
        original_indices += [index] * len(replacement)
    return AlignedTokens(repaired_tokens, attention[original_indices])
