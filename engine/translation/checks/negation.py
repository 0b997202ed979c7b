"""Checks that a translation neither drops nor adds a negation."""

import re

from seqassist.engine.text.lexicon import ENGLISH_NEGATION_PATTERN, JAPANESE_NEGATION_PATTERN
from seqassist.engine.translation.checks.base import ViolationPredicate

# English that is negative in form only.
_ENGLISH_IDIOM_PATTERN = re.compile(
    r"(?i)\bno (?:matter|doubt|wonder|(?:more|less|later|sooner) than)\b|\bnothing but\b|n['’]t help\b|\bwhy (?:not|do)"
    r"|(?:n['’]t|\bnot)\b.*(?:\buntil\b|\?)"
)
# Words with a negative prefix or suffix. Most words that start with in-, im-, dis- or mis- are not negative.
_NEGATIVE_AFFIX_REGEX = (
    r"\w+less(?:ly)?|non-?\w+|un(?!der|i[tfoqv]|til)\w{3,}|dis(?:allow|agree|like|courag|appear|regard|sati)\w*"
    r"|mis(?:match|config|underst)\w*|il(?:leg|log|lit)\w+|ir(?:re[glpsv]|rat)\w+"
    r"|im(?:poss|pract|prob|proper|perf|preci|mut|pati|pol)\w+|in\w+[ai]b(?:le|ly|ility)"
    r"|in(?:acc|act|adeq|appr|compl|cons|conv|corr|def|eff|exp|freq|secu|sens|suff|val|dep)\w+"
)
# English that a correct translation can express with a negated main clause: "It is missing" is ありません.
_IMPLICIT_NEGATION_PATTERN = re.compile(
    r"(?i)\b(?:no|not|nor|never|none|nothing|nobody|nowhere|neither|cannot|only|just|merely|few|little|hardly|rarely"
    r"|seldom|scarcely|barely|too|yet|still|lack\w*|miss(?:e[sd]|ing)?|fail(?:s|ed|ing)?|avoid\w*|ignor\w+|forb\w+"
    r"|prohibit\w*|refus\w+|absen\w+|obsolete|deprecated|lost|remains?|devoid|reluctant|out of"
    rf"|{_NEGATIVE_AFFIX_REGEX})\b|n['’]t\b"
)
# English that can account for a negation only outside the main clause: "to prevent it" is しないように.
_SUBORDINATE_NEGATION_PATTERN = re.compile(
    r"(?i)\b(?:without|but|except|hard|rare|scarce|failures?|prevent\w*|keep|stop\w*|omit\w*|skip\w*|hid\w+|den[yi]\w*"
    r"|suppress\w*|instead|rather|other(?:wise)?|else|off|free|empty|wrong\w*|bad(?:ly)?|poor\w*|false|remain\w+"
    r"|optional\w*|less|least|beyond|short|forg[eo]t\w*|leave|left|against|agnostic|lest|malformed|barring|disabl\w+"
    r"|until|before)\b|\?"
)
_NEGATED_MAIN_CLAUSE_PATTERN = re.compile(r"(?:ません(?:でした)?|ない(?:でください|です)?|なかった)[。.！!]?\s*$")
# A negative imperative needs a negated verb or a word of prohibition. The prefix of 不要な does not translate it.
_PROHIBITION_PATTERN = re.compile(r"(?i)^\s*(?:please,? )?(?:do not|don't|never)\b")
_JAPANESE_PROHIBITION_PATTERN = re.compile(
    f"{JAPANESE_NEGATION_PATTERN.pattern}|な(?:く|し)|[ずぬ禁避控]|やめ|[だダ][めメ]|駄目|な[。！]?$"
    "|(?:不[要可]|無[用効視]|非表示)(?![なの])"
)
# Japanese that is negative in form only.
_JAPANESE_IDIOM_PATTERN = re.compile(
    r"(?:なければ|なくては|なくちゃ|なきゃ|ないと|ねば)(?:な[らり]|いけ)(?:ません|な[いくか])|かも(?:しれ|知れ)(?:ません|ない)"
    r"|す[みい]ません|申し訳(?:あり|ござい)ません|(?:だけ|のみ|ばかり)で?は?な(?:く|らず)|に違い(?:ない|ありません)"
    r"|(?:かかわ|関わ|問)[らわ]ず|[少危]な[いくか]|間もなく|まもなく"
    r"|必ず|まず|わずか|いずれ|ずっと|ずつ|はず|ずれ|つまらな|絶えず|つない|行ない"
)
# These translate both the affirmative "fine" and the negative "no harm".
_NO_PROBLEM_PATTERN = re.compile("(?:問題|間違い)(?:ない|ありません)|(?:構い|かまい)ません|(?:構わ|かまわ)ない")
# Any Japanese that can translate an English negation.
_ANY_JAPANESE_NEGATION_PATTERN = re.compile(
    f"{JAPANESE_NEGATION_PATTERN.pattern}|な(?:く|し|きゃ)|嫌|[ずぬ無非不未否禁欠]|いいえ|いや|[だダ][めメ]|駄目|以外"
    "|な[。！]?$|ゼロ|困難|難し|失敗"
)


def build_dropped_negation_predicate(source: str) -> ViolationPredicate | None:
    """Require a negation in the translation if `source` has one. Of several, only the loss of all is detected."""
    source = _ENGLISH_IDIOM_PATTERN.sub("", source)
    if not ENGLISH_NEGATION_PATTERN.search(source):
        return None
    # In "No, it doesn't", いいえ translates only the first negation.
    has_negated_clause = bool(ENGLISH_NEGATION_PATTERN.search(source.strip().removeprefix("No,")))
    is_prohibition = bool(_PROHIBITION_PATTERN.match(source))
    negation_pattern = _JAPANESE_PROHIBITION_PATTERN if is_prohibition else _ANY_JAPANESE_NEGATION_PATTERN

    def is_violated(target: str) -> bool:
        target = _JAPANESE_IDIOM_PATTERN.sub("", target)
        return not negation_pattern.search(target.replace("いいえ", "") if has_negated_clause else target)

    return is_violated


def build_added_negation_predicate(source: str) -> ViolationPredicate | None:
    """Forbid a negation in the translation unless `source` has an explicit or implicit one."""
    if _IMPLICIT_NEGATION_PATTERN.search(source):
        return None
    allows_subordinate_negation = _SUBORDINATE_NEGATION_PATTERN.search(source)
    negation_pattern = _NEGATED_MAIN_CLAUSE_PATTERN if allows_subordinate_negation else JAPANESE_NEGATION_PATTERN

    def is_violated(target: str) -> bool:
        target = _NO_PROBLEM_PATTERN.sub("", _JAPANESE_IDIOM_PATTERN.sub("", target))
        return bool(negation_pattern.search(target))

    return is_violated
