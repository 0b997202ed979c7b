"""English and Japanese word lists that several packages share."""

import re
from collections.abc import Iterator

# Inflectional suffixes and their replacements, most probable first: "hoping" is from "hope", because "hop" would
# have doubled its p.
_SUFFIX_REPLACEMENTS = [
    (re.compile(suffix + "$"), replacement)
    for suffix, replacement in [
        ("'s", ""),
        ("i(?:es|ed|er|est)", "y"),
        ("(?<!s)s", ""),
        ("es", ""),
        ("ves", "f"),
        ("ves", "fe"),
        ("(?:ed|ing|er|est)", "e"),
        ("(?:ed|ing|er|est)", ""),
        (r"(\w)\1(?:ed|ing|er|est)", r"\1"),
        ("ying", "ie"),
    ]
]

_CARDINAL_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""".split()
_IRREGULAR_ORDINALS = {1: "first", 2: "second", 3: "third", 5: "fifth", 8: "eighth", 9: "ninth", 12: "twelfth"}

# The value of each number that is a single English word.
CARDINALS = dict(zip(_CARDINAL_WORDS, [*range(20), *range(20, 100, 10)], strict=True))
ORDINALS = {
    _IRREGULAR_ORDINALS.get(value, word.replace("ty", "tie") + "th"): value
    for word, value in CARDINALS.items()
    if value
}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

MONTHS = "January February March April May June July August September October November December".split()
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()

# Explicit negations, which a translation must preserve.
ENGLISH_NEGATION_PATTERN = re.compile(
    r"(?i)\b(?:(?<!\bor )not(?! (?:only|just)\b)|no(?=[ ,]\s*\w)|never|none(?= of)|nothing|nobody|nowhere|neither"
    r"|cannot)\b|n['’]t\b"
)
JAPANESE_NEGATION_PATTERN = re.compile("ません|な(?:い|かっ|けれ)")


def find_base_forms(word: str) -> Iterator[str]:
    """Yield the words of which `word` could be a regular inflection, most probable first."""
    for suffix_pattern, replacement in _SUFFIX_REPLACEMENTS:
        base_form, match_count = suffix_pattern.subn(replacement, word)
        if match_count and len(base_form) > 1:
            yield base_form
