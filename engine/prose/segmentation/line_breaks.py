"""Distinguishes the line breaks that end a sentence from those of hard wrapping, where punctuation does not tell."""

import re
from dataclasses import dataclass

from seqassist.engine.prose.positions.lines import BULLET, get_indent_width
from seqassist.engine.prose.segmentation.word_classes import requires_continuation, starts_with_sentence_opener

MAX_SHORT_LINE_CHARACTERS = 45
MIN_WRAPPED_LINE_CHARACTERS = 60  # a line this long may end at the wrap column
_MAX_TITLE_CHARACTERS = 30
_MAX_WRAP_COLUMNS = 80  # a longer line is not wrapped, so it is no evidence of a larger wrap width
_SHORT_LINE_RATIO = 0.6  # of the wrap width; hand-wrapped lines are rarely shorter

_NAME = r"(?:[A-Z@][\w.'’-]*|all|there|team|everyone|everybody|folks|both|again|and|or)"
_GREETING_PATTERN = re.compile(
    rf"(?i:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening)|morning(?=,? (?-i:[A-Z]|all|team)\w*,$)"
    r"|to whom it may concern)"
    rf"(?:,? (?:{_NAME}|[a-z]+(?=[,:!]$))){{0,5}}[,:!]?(?: [\u2600-\u27bf\U0001f300-\U0001faff]\S*)?"
    r"|(?:Team|All|Folks|Everyone|Colleagues),"
)
_LONG_GREETING_PATTERN = re.compile(r"(?:Hi|Hello|Hey|Dear) [^,!?]{1,40},")
_LONG_CLOSING_PATTERN = re.compile(
    r"(?:Thanks|Thank you|Many thanks|Have an?|Hope|Looking forward|Speak|Talk|See you) (?!to )[^,]{1,40},"
)
_SIGNER_PATTERN = re.compile(r"[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)?")
_CLOSING_PATTERN = re.compile(
    r"(?i:(?:(?:with )?(?:best|kind|warm|warmest|many|thanks and(?: best)?) )?(?:regards|wishes|thanks)"
    r"|(?:all the )?best|cheers|(?:yours )?(?:sincerely|truly|faithfully)(?: yours)?|yours|respectfully|warmly|br"
    r"|thx|take care|(?:talk|see you) soon|thank(?:s| you)(?: again| all| in advance| a lot| (?:so|very) much)*)[,!]?"
)
_SIGN_OFF_PATTERN = re.compile(r"[-–—~][A-Z][a-z]{2,}(?: [A-Z][a-z]+)?")
_COMPILER_OPTION_PATTERN = re.compile(r"-(?:W(?:all$|e(?:rror|xtra|verything)|un|[^aeiouhry])|X[^aeiou]|Ofast)")
_OPTION_INTRODUCER_PATTERN = re.compile(
    r"\b(?:(?:add|append|(?<!tests )pass|set|specify|enable|disable|remove|drop|omit|(?<!a )try|include)(?:e?s)?"
    r"|(?:add|append|pass|sett|specify|enabl|disabl|remov|dropp|omitt)ing|flag|option|switch|parameter|argument)$"
)
_ADDRESSEE_PATTERN = re.compile(r"[A-Z][a-z]+(?:[ -][A-Za-z]+)?,")
_TITLE_WORD = r"(?:[A-ZÀ-Þ\d(+][^\s]*+|of|and|for|at|the|de|van|von|[&|/·–-])"
_TITLE_PATTERN = re.compile(rf"(?=[A-ZÀ-Þ]){_TITLE_WORD}(?: +{_TITLE_WORD}){{0,7}}")
_CONTACT_PATTERN = re.compile(r"<?(?:[\w.+-]++@[\w.-]+|(?:https?://|www\.)\S+)>?|\+?[\d(][\d ()-]{8,}")
_FIELD_PATTERN = re.compile(r"[*_]{0,2}[A-Z][\w./#+-]*(?: [\w./#()+-]+){0,3}[*_]{0,2}:[*_]{0,2}(?:\s|$)")
_ITEM_PATTERN = re.compile(f"{BULLET}|{_FIELD_PATTERN.pattern}")
# A wrapped line can also start like these, so they count only in a series.
_ENTRY_PATTERNS = (
    re.compile(r"[\w.$*-]+(?: \([^()]*\)| [\w-]+)? ?:(?:\s|$)"),
    re.compile(r"[\w.$*-]++(?:\([^()]*\))? +(?:--?|=>?|->) "),
    re.compile(r"--?[A-Za-z]"),
    re.compile(r"\[?(?:\d\d?:\d\d|\d{4}-\d\d-\d\d)\b"),
    re.compile(r"[A-H]\. "),
    re.compile(r"<[@+]?[\w-]+> (?!.*(?:</|\.$))"),  # an IRC nickname; a full stop suggests a placeholder in prose
    re.compile(r"(?:level|time|ts)=\S+ \w+="),
    re.compile(r"(?:FAILED|PASSED|SKIPPED|ERROR|FAIL|PASS) \S*[/.:]\w"),
)
_UNCLOSED_PATTERN = re.compile(r"""\([^()]*+$|\[[^][]*+$|(?<!\S)["“]\w[^"“”]*+$""")
_UI_ACTION_PATTERN = re.compile(r"\b(?:and|then|they|you|to|can),? (?:click|choose|select|press|tap)$")
_SENTENCE_END_PATTERN = re.compile(r"""[.!?]["')*_]*$""")


@dataclass(frozen=True)
class LineBreak:
    """The break between the indented lines `above` and `below`, in a paragraph that has `first_line` as its first.

    `wrap_width` is the length of the longest line of the paragraph up to `above`.
    """

    first_line: str
    above: str
    below: str
    wrap_width: int


def ends_paragraph(line_break: LineBreak) -> bool:
    """Return whether the author meant `line_break`, as in a signature or a form, so that its lines are not joined."""
    above = line_break.above.strip()
    below = line_break.below.strip()
    is_first_line = line_break.above == line_break.first_line
    if _is_salutation(above, below, is_first_line=is_first_line) or _continues_series(line_break):
        return True
    if requires_continuation(above):
        return False
    if _SIGN_OFF_PATTERN.fullmatch(below) and not _is_wrapped_option(above, below):
        return True
    follows_item = _ITEM_PATTERN.match(line_break.first_line.strip())
    if _FIELD_PATTERN.match(below) and (follows_item or _is_short(line_break)):
        return True
    if is_first_line and _is_signature_line(above) and (_is_signature_line(below) or _is_title(above, below)):
        return True
    if above.endswith(":"):
        return below[0].isupper() or (is_first_line and bool(_FIELD_PATTERN.fullmatch(above)))
    # After a terminator the sentence splitter decides, since it knows abbreviations and quotations.
    return not _SENTENCE_END_PATTERN.search(above) and _starts_sentence(line_break)


def _is_salutation(above: str, below: str, *, is_first_line: bool) -> bool:
    """Return whether the break between `above` and `below` follows a greeting or is next to a closing phrase."""
    if _GREETING_PATTERN.fullmatch(above) or (below[0].isupper() and _CLOSING_PATTERN.fullmatch(below)):
        return True
    if _CLOSING_PATTERN.fullmatch(above):
        return not below[0].islower() or " " not in below
    if _LONG_CLOSING_PATTERN.fullmatch(above) and _SIGNER_PATTERN.fullmatch(below):
        return True
    if is_first_line and _LONG_GREETING_PATTERN.fullmatch(above):
        return starts_with_sentence_opener(below)
    if not (is_first_line and _ADDRESSEE_PATTERN.fullmatch(above)) or starts_with_sentence_opener(above):
        return False
    return starts_with_sentence_opener(below) or bool(_TITLE_PATTERN.fullmatch(below))


def _is_wrapped_option(above: str, below: str) -> bool:
    """Return whether `below`, which has the form of the sign-off `-Tom`, is an option that continues `above`."""
    if not below.startswith("-") or " " in below:
        return False
    is_wrapped = MIN_WRAPPED_LINE_CHARACTERS <= len(above) <= _MAX_WRAP_COLUMNS and above[-1].isalpha()
    return is_wrapped or bool(_COMPILER_OPTION_PATTERN.match(below) or _OPTION_INTRODUCER_PATTERN.search(above))


def _is_signature_line(line: str) -> bool:
    return bool(_TITLE_PATTERN.fullmatch(line) or _CONTACT_PATTERN.fullmatch(line))


def _is_title(above: str, below: str) -> bool:
    """Return whether the capitalized line `above` is too short to be the start of the sentence in `below`."""
    return len(above) <= _MAX_TITLE_CHARACTERS and below[0].isupper() and not starts_with_sentence_opener(above)


def _continues_series(line_break: LineBreak) -> bool:
    """Return whether the line below `line_break` is an entry of the same form and indentation as the first line."""
    first_line = line_break.first_line.strip()
    below = line_break.below.strip()
    return (
        get_indent_width(line_break.first_line) == get_indent_width(line_break.below)
        and any(pattern.match(first_line) and pattern.match(below) for pattern in _ENTRY_PATTERNS)
        and (" -- " in below or _is_short(line_break) or not requires_continuation(line_break.above))
    )


def _starts_sentence(line_break: LineBreak) -> bool:
    """Return whether the line below `line_break` starts a sentence, although the line above has no terminator."""
    above = line_break.above.strip()
    below = line_break.below.strip()
    if not below[0].isupper() or _UNCLOSED_PATTERN.search(above) or above.count("`") % 2:
        return False
    if _UI_ACTION_PATTERN.search(above):  # the capitalized word names a button or a menu
        return False
    first_word, _, remainder = below.partition(" ")
    is_title_word = remainder[:1].isupper() and above.rpartition(" ")[2][0].isupper()
    if starts_with_sentence_opener(below) and not is_title_word:
        return first_word.partition("'")[0] not in ("I", "A") or _has_space_for_word(line_break, 1.0)
    if get_indent_width(line_break.below) > get_indent_width(line_break.above):
        return False
    if line_break.above != line_break.first_line:
        return _has_space_for_word(line_break, _SHORT_LINE_RATIO)
    # A first line gives no wrap width, and a name may follow, so only a label or an unpunctuated item is evidence.
    is_unpunctuated = below[-1].isalnum() and len(below) <= MAX_SHORT_LINE_CHARACTERS
    is_item = is_unpunctuated and not requires_continuation(below) and not re.search(r"[.,;] ", below)
    is_name_split = above.rpartition(" ")[2].istitle() and len(above) > _MAX_TITLE_CHARACTERS
    return _is_short(line_break) and ((is_item and not is_name_split) or bool(_FIELD_PATTERN.match(above)))


def _is_short(line_break: LineBreak) -> bool:
    return len(line_break.above.strip()) <= MAX_SHORT_LINE_CHARACTERS or _has_space_for_word(line_break, 1.0)


def _has_space_for_word(line_break: LineBreak, ratio: float) -> bool:
    """Return whether the first word after `line_break` fits on the line above, within `ratio` of the wrap width."""
    width = min(max(line_break.wrap_width, len(line_break.below)), _MAX_WRAP_COLUMNS)
    return len(line_break.above) + 1 + len(line_break.below.split()[0]) < width * ratio
