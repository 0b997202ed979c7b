"""Splits a plain-text paragraph into sentences, and detects English sentences."""

import re

from seqassist.engine.prose.segmentation.word_classes import is_function_word, starts_with_sentence_opener
from seqassist.engine.text.spans import Span

_INLINE_CODE = r"(?<!`)(`++).{1,300}?(?<!`)\1(?!`)"
_QUOTED = r"""(?<!\w)"(?=\S)[^"]{1,300}"(?!\w)|“[^“”]{1,300}”|「[^「」]{1,300}」"""
_SINGLE_QUOTED = r"(?<!\w)['‘](?=[A-Za-z])(?:[^'‘’]|(?<=\w)['’](?=\w)){1,300}+['’](?!\w)"
_BRACKETED = r"\((?:[^()]|\([^()]{0,300}\)){0,300}+\)|\[[^][]{0,300}\]"
_ENCLOSED = f"{_INLINE_CODE}|{_QUOTED}|{_SINGLE_QUOTED}|{_BRACKETED}"
_TERMINATOR = r"""(?<![.!?…])([.!?…]++)(["'”’)\]]*+)[*_~]{0,3}+(?=\s++[*_]{0,3}(\S{1,30}))|[。！？]++(?![」』）])"""
_DOTTED_ABBREVIATION = r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]"
_BINARY_CHARACTER = r"[\x00-\x08\ufffd]"
_ENGLISH_WORD = r"[A-Za-z]{2,}|\b[AIa]\b"
_NON_LATIN_LETTER = r"[^\W\d\x00-\u024f]"
_ENGLISH_SENTENCE = r"(?=.*[.!?]\W*$)[A-Z][a-z]+ (?:\S+ )*?[a-z]{2}"  # capitalized, terminated, with a lowercase word
_CAPITALIZED_NON_LATIN_WORD = r"[Α-ΩЀ-ЯҐ][Ͱ-ԯ]*+"  # Greek or Cyrillic
_CJK_NAME = r"[一-鿿々]{1,5}+|[ァ-ー]{2,20}+|[가-힣]{2,4}+"
_HIRAGANA_NAME = r"[一-鿿々ぁ-ゖ]{3,8}+(?= [a-z].*[.!?]$)"  # hiragana at the end of a sentence is a predicate
_NON_LATIN_NAME = (
    rf"(?<![\w、。，])(?:{_CAPITALIZED_NON_LATIN_WORD}(?:[ -]{_CAPITALIZED_NON_LATIN_WORD}){{0,2}}"
    rf"|{_CJK_NAME}|{_HIRAGANA_NAME})(?![\w、。，！？])"
)
_NON_LATIN_WORD = rf"[Ͱ-ԯ]+|{_NON_LATIN_LETTER}"

_LOOKBEHIND_CHARACTERS = 40
_LEADING_ABBREVIATIONS = r"e\.g|i\.e|eg|ie|cf|vs|viz|mr|mrs|ms|dr|prof|a\.k\.a|w\.r\.t|wrt"
_PERSONAL_TITLES = r"Gov|Sen|Lt|Sgt|Hon|Messrs|Mx"
_ABBREVIATIONS = r"al|approx|assoc|ave|blvd|bros|ca|capt|co|corp|dept|esp|excl|inc|incl|jr|ltd|mt|resp|sr|st|univ"
# These are also words, so they count only before a lowercase word or a number. The last branch has no vowel.
_TRUNCATED_WORDS = (
    r"abbr|abs|addr|admin|alt|appx|args?|attr|auth|avg|char|coeff|config|const|cont|def|dev|diff|dir|docs?|elem|env"
    r"|equiv|est|eval|exec|ext|freq|func|gen|gov|govt|impl|info|init|intl|len|lib|max|mins?|misc|nat|neg|num|obj|opt"
    r"|orig|oz|params?|perf|pos|pref|prev|prob|proc|qty|recv|ref|reg|repo|req|secs?|sep|seq|spec|stat|sync|temp|tel"
    r"|usu|val|var|ver|vol|yrs?|[b-df-hj-np-tv-xz]{2,5}"
)
_NON_INITIAL_WORD = r"(?:of|and|or|is|are|was|were|than|per)\b"
_TIME_QUALIFIER = (
    r"(?:[A-Z]{1,3}T|UTC|MSK|Eastern|Central|Mountain|Pacific|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b"
)
# A capital letter after one of these words names a thing, and is not a person's initial.
_LETTERED_NOUN = (
    r"(?i:in|into|plan|option|appendix|annex|drive|type|class|vitamin|section|figure|table|column|row|step|phase|part"
    r"|uses|using|(?:ported|converted|compiled|rewritten) to"
    r"|point|node|group|case|version|model|series|team|server|host|key|press|letter|grade|size|axis|matrix|ansi|iso)"
)
_VARIABLE_LETTER = r"\b(?:(?:[Rr]eturns|[Yy]ields|takes)(?: an?)?|[A-Z],? (?:and|or)|equals|most|least) [A-Z]$"
MONTH_ABBREVIATIONS = "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec"
WEEKDAY_ABBREVIATIONS = "Mon|Tues?|Wed|Thu(?:rs?)?|Fri"
WEEKEND_ABBREVIATIONS = "Sat|Sun"
_ABBREVIATIONS_BEFORE_NUMBER = rf"no|nos|p|pp|figs?|eqs?|sec|ch|vol|ver|rev|{MONTH_ABBREVIATIONS.lower()}"
_REFERENCE_ABBREVIATION = r"\b(?i:see|in|and|of|by) (?:Sect|Chap|Tab|Art|Para|Eqn|Alg|Lem|Prop|Cor|Ex)$"
# What precedes a "?" or "!" that is an operator or ends a name, as of a Ruby method or a Rust macro.
_OPERATOR_OR_NAME_PREFIX = r"\b(?:(?:[Tt]he|a) |(?:Call|calls|calling) \w+|[a-z]+_\w+)$"
_NAME_FOLLOWER = r"(?:returns|raises|method|macro)\b"


def split_sentences(text: str) -> list[Span]:
    """Return the half-open spans of the sentences in the paragraph `text`, without surrounding whitespace."""
    enclosed_indices = {
        index for match in re.finditer(_ENCLOSED, text, re.S) for index in range(match.start() + 1, match.end())
    }
    ends = [
        terminator.end()
        for terminator in re.finditer(_TERMINATOR, text)
        if terminator.end() not in enclosed_indices and _ends_sentence(terminator)
    ]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if sentence := text[start:end].lstrip():
            spans.append((end - len(sentence), start + len(text[start:end].rstrip())))
    return spans


def _ends_sentence(terminator: re.Match[str]) -> bool:
    punctuation, closers, next_word = terminator.groups()
    if punctuation is None:
        return True
    preceding_text = terminator.string[max(terminator.start() - _LOOKBEHIND_CHARACTERS, 0) : terminator.start()]
    word = re.split(r"[^\w.'’]", preceding_text)[-1]
    if re.fullmatch(r"\d*[ap]\.m", word.lower()):
        return next_word[0].isupper() and not re.match(_TIME_QUALIFIER, next_word)
    if closers or punctuation.endswith(("..", "…")) or word.lower() == "etc":
        return next_word[0].isupper()
    if punctuation != ".":
        is_code = re.search(_OPERATOR_OR_NAME_PREFIX, preceding_text) or re.match(_NAME_FOLLOWER, next_word)
        return not (is_code and next_word[0].islower())
    if next_word[0].isdigit() and re.search(_REFERENCE_ABBREVIATION, preceding_text):
        return False
    if re.fullmatch("[A-Z]", word):
        return _is_final_letter(preceding_text, next_word)
    return not _is_abbreviation(word, next_word)


def _is_final_letter(preceding_text: str, next_word: str) -> bool:
    """Return whether the capital letter that ends `preceding_text` ends a sentence, and is not an initial."""
    if re.fullmatch(r"[A-Z]\.", next_word) or next_word[0].islower():
        return False
    names_thing = re.search(rf"(?:\b{_LETTERED_NOUN} |[+/])[A-Z]$|\b(?!by|thanks)[a-z]+ [CX]$", preceding_text)
    is_variable = re.search(_VARIABLE_LETTER, preceding_text)
    return bool(names_thing or is_variable) or starts_with_sentence_opener(next_word)


def _is_abbreviation(word: str, next_word: str) -> bool:
    """Return whether the period between `word` and `next_word` marks only an abbreviation."""
    if re.fullmatch(_LEADING_ABBREVIATIONS, word.lower()) and word != "ms":  # "5 ms." is a unit, not a title
        return True
    if re.fullmatch(_PERSONAL_TITLES, word):
        return not starts_with_sentence_opener(next_word)
    if re.fullmatch(_ABBREVIATIONS, word.lower()) or re.fullmatch(_DOTTED_ABBREVIATION, word):
        return not starts_with_sentence_opener(next_word)
    if re.fullmatch(f"{MONTH_ABBREVIATIONS}|{WEEKDAY_ABBREVIATIONS}|{WEEKEND_ABBREVIATIONS}", word):
        return not next_word[0].isupper() or bool(re.match(MONTH_ABBREVIATIONS, next_word))
    if next_word[0] in "`(" and re.fullmatch("Figs?|Eqn?s?|Sect?|Ch|Chap|Thm|Alg|Refs?", word):  # a cross-reference
        return True
    is_truncated = bool(re.fullmatch(_TRUNCATED_WORDS, word.lower())) and not word.isupper()
    if next_word[0].isdigit():
        return is_truncated or bool(re.fullmatch(_ABBREVIATIONS_BEFORE_NUMBER, word.lower()))
    if not re.fullmatch(r"[a-z-]+\W?", next_word):
        return False
    if re.match(_NON_INITIAL_WORD, next_word):
        return True
    return is_truncated and not re.fullmatch("the|this|it|we|i|you|they|please", next_word)


def is_english(sentence: str) -> bool:
    """Return whether the English words of `sentence` outnumber its non-Latin words.

    A name counts once, and any other non-Latin word twice. Each letter counts as a word in a script without spaces,
    and in any script if `sentence` lacks English syntax. Inline code, URLs and quoted non-Latin text are not counted.
    """
    if re.search(_BINARY_CHARACTER, sentence):
        return False
    prose = re.sub(rf"{_INLINE_CODE}|\b\w++://[!-~]+", " ", sentence)
    words = re.findall(_ENGLISH_WORD, prose)
    unquoted = re.sub(_QUOTED, " ", prose)
    if len(words) > 2 * len(re.findall(_NON_LATIN_LETTER, unquoted)):
        return True
    has_english_syntax = any(map(is_function_word, words)) or re.match(_ENGLISH_SENTENCE, unquoted)
    if not has_english_syntax:
        return False  # the English words are terms, such as a product name or a command
    without_names, name_count = re.subn(_NON_LATIN_NAME, " ", unquoted)
    return len(words) > name_count + 2 * len(re.findall(_NON_LATIN_WORD, without_names))
