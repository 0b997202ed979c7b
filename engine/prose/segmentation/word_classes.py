"""Classifies English words by whether they start a sentence or require its continuation."""

import re

_FUNCTION_WORD_OPENERS = """
    a after all also although an and another any anyway as at because before both but by can could did do does don't
    during each either even every finally first for from he hence here how however i if in instead is it its just let
    many maybe most must my never no none not nothing now on once one only or other otherwise our please see she should
    since so some sorry still such thank thanks that the their then there therefore these they this those thus to too
    unless until we what when where whether which while who why with without would yes you your
"""
# These start summaries, commit subjects and instructions. Verbs that are also common names (Mark, Go) are excluded.
_VERB_OPENERS = """
    add allow always apply assume avoid build call change check clean clear click close compute convert copy create
    default define delete disable drop enable ensure fail fetch find fix generate get handle ignore implement initialize
    install keep load look make move need note open parse pass print raise read refactor remove rename replace require
    reset restart retry return run save send set show skip start stop support take throw try update use validate
    verify wait work write
"""
_CONTINUATION_WORDS = """
    a about according across after against all also although among an and any are as at be because been before being
    between both but by called can cannot could did do does during each e.g. either every for from had has have her
    his how i.e. if in including into is its like may might must my named namely neither no nor not of on onto or our
    over per said says see shall should since some such than that the their these those through to told toward towards
    under unless unlike until upon use uses using versus via was we were when where whereas whether which while who
    whose will with within without would your
    alongside around behind beside beyond inside near outside throughout simply
"""
_OPENERS = frozenset(_FUNCTION_WORD_OPENERS.split())
_VERBS = frozenset(_VERB_OPENERS.split())
_CONTINUATIONS = frozenset(_CONTINUATION_WORDS.split())
_CAPITALIZED_WORD_REGEX = r"([A-Z][a-z]*)(?:n['’]t|['’](?:s|ll|re|ve|d|m))?(?![\w'’(/-]|[.:]\S)"
_COMMON_SUFFIX_REGEX = r"\w{3}(?:ed|ings|tions|[lst]ly|ments|ances|ences)$|^(?:Every|Some|No|Any)[bot]\w+"
_INFLECTIONS = ("", "s", "es", "ing")


def starts_with_sentence_opener(text: str) -> bool:
    """Return whether `text` starts with a common word whose capital letter marks a sentence start, not a name."""
    match = re.match(_CAPITALIZED_WORD_REGEX, text)
    if not match:
        return False
    word = match[1].lower()
    is_verb = any(word.removesuffix(inflection) in _VERBS for inflection in _INFLECTIONS)
    return is_verb or word in _OPENERS or bool(re.search(_COMMON_SUFFIX_REGEX, match[1]))


def is_function_word(word: str) -> bool:
    """Return whether `word`, in any letter case, is a function word such as "the" or "please"."""
    return word.lower() in _OPENERS or word.lower() in _CONTINUATIONS


def requires_continuation(line: str) -> bool:
    """Return whether `line` ends in a comma, a hyphen or a word such as "the", so that its sentence must continue."""
    last_word = "".join(line.rsplit(maxsplit=1)[-1:]).lstrip("([\"'“*_")
    is_continuation_word = last_word in _CONTINUATIONS or (len(last_word) > 1 and last_word.lower() in _CONTINUATIONS)
    return is_continuation_word or last_word.endswith((",", "-", "–", "—", "&", "'s", "’s"))
