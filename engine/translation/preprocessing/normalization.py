"""Rewords shorthand as the plain English of the training data. The model translated "Dec." as October."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

from seqassist.engine.prose.segmentation.sentences import (
    MONTH_ABBREVIATIONS,
    WEEKDAY_ABBREVIATIONS,
    WEEKEND_ABBREVIATIONS,
)
from seqassist.engine.text.lexicon import MONTHS, WEEKDAYS
from seqassist.engine.translation.preprocessing.accented_names import COMBINING_MARKS
from seqassist.engine.translation.preprocessing.literals import overlaps_literal
from seqassist.engine.translation.preprocessing.mapped_sentence import MappedSentence, TextEdit, apply_edits
from seqassist.engine.translation.preprocessing.masking import MaskedSentence

_DATE_NAME_BY_PREFIX = {name[:3]: name for name in [*MONTHS, *WEEKDAYS]}
_SHORTHAND_EXPANSIONS = {
    "afaik": "as far as I know,",
    "asap": "as soon as possible",
    "b/c": "because",
    "btw": "by the way,",
    "eod": "the end of the day",
    "fyi": "for reference,",
    "iirc": "if I remember correctly,",
    "imho": "in my opinion,",
    "imo": "in my opinion,",
    "pls": "please",
    "plz": "please",
    "ptal": "please take a look",
    "thx": "thanks",
    "w/o": "without",
    "w/": "with",
}
_UNIT_EXPANSIONS = {"hr": "hour", "hrs": "hours", "wks": "weeks", "yr": "year", "yrs": "years"}

_MONTH_REGEX = rf"(?:{MONTH_ABBREVIATIONS})\b"
_WORKDAY_REGEX = rf"(?:{WEEKDAY_ABBREVIATIONS})\b"
_WEEKEND_REGEX = rf"(?:{WEEKEND_ABBREVIATIONS})\b"
_PERIOD_REGEX = r"(?:\.(?!\Z))?"  # A final period belongs to the sentence.
_DATE_REGEX = rf",?\s+(?:\d|{_MONTH_REGEX}|{'|'.join(MONTHS)})"
_UNQUOTED_REGEX = r"""(?<![\w"'“‘/-])"""
# In a sentence about spelling, "Mon" is meant verbatim.
_SPELLING_TOPIC_PATTERN = re.compile(r"(?i)\b(?:abbreviat|acronym|stands for|format\b|letters|locale)")
# The keywords of RFC 2119. MAY needs a following word, because it is also a month.
REQUIREMENT_KEYWORD_PATTERN = re.compile(
    rf"{_UNQUOTED_REGEX}(?<![Tt]he )(?<!\()((?:MUST|SHOULD|SHALL|MAY(?=,?\s+(?:[a-z]|NOT\b)))(?:\s+NOT\b)?"
    r"""|(?:NOT\s+)?(?:REQUIRED|RECOMMENDED|OPTIONAL))(?![\w"'”’/-]|\s+[A-Z]{2,}\s+[A-Z]{2})"""
)
_MINUTES_BY_FRACTION = {"half": 30, "quarter": 15, "three": 45}


@dataclass(frozen=True)
class SubstitutionRule:
    """Replaces the first group of each match of `regexes` with the result of `get_replacement` for that group."""

    regexes: list[str]
    get_replacement: Callable[[str], str]
    changes_spelling: bool = True  # If so, the rule is skipped in a sentence about spelling.

    def find_edits(self, text: str) -> Iterator[TextEdit]:
        """Yield an edit for each match in `text`."""
        for regex in self.regexes:
            for match in re.finditer(regex, text):
                yield TextEdit(*match.span(1), self.get_replacement(match[1]))


def _expand_date_name(abbreviation: str) -> str:
    return _DATE_NAME_BY_PREFIX[abbreviation[:3]]


def _convert_to_minutes(phrase: str) -> str:
    words = re.findall("[a-z]+", phrase.lower())
    minutes = next(_MINUTES_BY_FRACTION[word] for word in words if word in _MINUTES_BY_FRACTION)
    return f"{minutes} minutes"


SUBSTITUTION_RULES = {
    # Jan, Sun and Mon are also names, so the first two rules need the context of a date.
    "expand-month": SubstitutionRule(
        [
            rf"{_UNQUOTED_REGEX}({_MONTH_REGEX}\.?)(?=\s+\d)",
            r"\b(?:\d+(?:st|nd|rd|th)?(?:\s+of)?|[Ii]n|[Ss]ince|[Uu]ntil|early|late|mid)[-\s]+"
            rf"({_MONTH_REGEX}{_PERIOD_REGEX})",
        ],
        _expand_date_name,
    ),
    "expand-weekday": SubstitutionRule(
        [
            rf"(?:{_UNQUOTED_REGEX}|(?<=\w-))({_WORKDAY_REGEX}{_PERIOD_REGEX})(?:(?={_DATE_REGEX})|(?!\s+[A-Z][a-z]))",
            rf"{_UNQUOTED_REGEX}({_WEEKEND_REGEX}\.?)(?={_DATE_REGEX}|[-–]Sun)",
            r"\b(?:(?i:on|until|next|last|this|every)\s+|(?:Mon|Fri|Sat)[-–])"
            rf"({_WEEKEND_REGEX}{_PERIOD_REGEX})(?!\s+[A-Z])",
        ],
        _expand_date_name,
    ),
    "expand-shorthand": SubstitutionRule(
        [
            rf"{_UNQUOTED_REGEX}(?<!the )(?<!an )(?<!a )({shorthand_regex})(?![\w/-])"
            for shorthand_regex in (
                "(?ai:afaik|asap|btw|fyi|iirc|imho|ptal)|[Pp]l[sz]|[Tt]hx|b/c|w/o?",
                r"(?:imo|IMO)(?![ ]\w)|^(?:imo|IMO)",  # IMO is also an organization.
                "(?:(?<=by )|(?<=before )|(?<=until ))(?:eod|EOD)",
            )
        ],
        lambda word: _SHORTHAND_EXPANSIONS[word.lower()],
    ),
    "expand-unit": SubstitutionRule([rf"\d\s+({'|'.join(_UNIT_EXPANSIONS)})\b"], _UNIT_EXPANSIONS.__getitem__),
    # The model copies a word that is capitalized for emphasis as if it were a name.
    "lowercase-keyword": SubstitutionRule(
        [
            REQUIREMENT_KEYWORD_PATTERN.pattern,
            rf"{_UNQUOTED_REGEX}(?<![Tt]he )(NEVER|ALWAYS)(?=\s+[a-z])",
            r"\b(DO\s+NOT(?:\s+[A-Z]{3,}\b)?)",
        ],
        str.lower,
        changes_spelling=False,
    ),
    "convert-hour-fraction": SubstitutionRule(
        [
            r"(?<![\w-])(?<!and )(?<!and a )"
            r"((?ai:half an|(?:a )?half|(?:a quarter|three[- ]quarters) of an) hour)(?![\w-])"
        ],
        _convert_to_minutes,
        changes_spelling=False,
    ),
    # The training data has composed letters only.
    "compose-diacritic": SubstitutionRule(
        [f"([A-Za-z][{COMBINING_MARKS}]+)"], partial(unicodedata.normalize, "NFC"), changes_spelling=False
    ),
}
# The model reads an all-uppercase sentence as a sequence of unknown acronyms.
LOWERCASE_SENTENCE_RULE = "lowercase-sentence"
REWORDING_RULES = (*SUBSTITUTION_RULES, LOWERCASE_SENTENCE_RULE)


def _select_edits(sentence: MaskedSentence, disabled_rules: Collection[str]) -> Iterator[TextEdit]:
    """Yield the edits of the enabled rules in order, except those that overlap a literal or an earlier edit."""
    text = sentence.text
    is_about_spelling = _SPELLING_TOPIC_PATTERN.search(text)
    rules = (
        rule
        for name, rule in SUBSTITUTION_RULES.items()
        if name not in disabled_rules and not (is_about_spelling and rule.changes_spelling)
    )
    previous_end = 0
    for start, end, replacement in sorted(edit for rule in rules for edit in rule.find_edits(text)):
        if start < previous_end or overlaps_literal(sentence.literals, start, end):
            continue
        if not re.match(r"\s+\w", text[end : end + 9]):
            replacement = replacement.removesuffix(",")
        yield TextEdit(start, end, replacement if start else replacement[0].upper() + replacement[1:])
        previous_end = end


def normalize_sentence(sentence: MaskedSentence, disabled_rules: Collection[str] = ()) -> MappedSentence:
    """Apply the rewording rules, except those named in `disabled_rules`, to `sentence`."""
    text = sentence.text
    if LOWERCASE_SENTENCE_RULE not in disabled_rules and text.isascii() and text.isupper() and " " in text:
        sentence = replace(sentence, text=text.capitalize())
    return apply_edits(sentence, list(_select_edits(sentence, disabled_rules)))
