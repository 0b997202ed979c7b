"""Finds quoted words that must be copied verbatim, as in: type "yes", and error messages. Other quotes are prose.

The cues are the contexts in which the translations in the training data usually keep a quoted word in English.
"""

import re
from collections.abc import Callable, Iterator

from seqassist.engine.text.spans import Span

_QUOTE_PATTERN = re.compile(
    r"""(?<![\w"'])["'“‘](?P<words>[A-Za-z][\w-]{0,30}(?: [\w./-]{1,30}){0,3}?)[.,]?["'”’](?!\w)""", re.ASCII
)
_CODE_NOUNS = (
    "argument attribute backend branch class clause command directory extension field file flag folder hook key keyword"
    " modifier operator option package parameter permission prefix property statement subcommand substring suffix tag"
    " variable"
).split()
_CODE_NOUN_REGEX = rf"(?:{'|'.join(_CODE_NOUNS)})s?"
_INPUT_CUE_PATTERN = re.compile(
    r"(?i)\b(?:type|typing|enter|entering|run|running|string|substring|command|named):?\s+\Z"
)
_PRECEDING_CUE_PATTERN = re.compile(
    rf"(?i)(?:\b(?:{_CODE_NOUN_REGEX}|values?|strings?|name|method|pass|specify|returns?|contain(?:s|ing)|match(?:es)?"
    r"|defaults? (?:to|is)|value (?:is|of)|(?:set|sets|setting)(?: \S+){0,3} to"
    r"|(?:start|begin|end)s? with):?\s+|=\s*)\Z"
)
_FOLLOWING_CUE_PATTERN = re.compile(rf"\s+{_CODE_NOUN_REGEX}\b")
_LIST_SEPARATOR_PATTERN = re.compile(r",?\s*(?:(?:or|and)\s+|/\s*)?")
_CONTEXT_CHARACTERS = 60  # How far before a quote its cue can start.
_MESSAGE_PATTERN = re.compile(
    r"""(?<![\w"'])(?:"(?=\S)([^"]{2,300}+)"|“([^“”]{2,300}+)”|['‘](?=\w)((?:[^'‘’]|\b['’]\b){2,300}+)['’])(?!\w)"""
)
_MESSAGE_PRECEDING_CUE_PATTERN = re.compile(
    r"(?i)\b(?:(?:errors?|exceptions?|warnings?)(?: messages?| text)?"
    r"(?: (?:is|was|says|said|saying|reads|like|such as))?"
    r"|(?:fail|crash|die|exit|abort|panic|error)\w* (?:out )?with(?: the message)?|throws?|threw|raise[sd]?):?\s+\Z"
)
_MESSAGE_FOLLOWING_CUE_PATTERN = re.compile(r"(?i)\s+(?:error|exception|warning)s?\b")
# After a verb of output, only the wording distinguishes an error message from speech.
_OUTPUT_CUE_PATTERN = re.compile(
    r"(?i)\b(?:messages?|get(?:s|ting)?|got|sees|seeing|saw|(?:I|we|you)(?: \w+)? see|receiv\w+|says?|said|saying"
    r"|(?:print|show|report|return|display|output)\w*|logs?|logged|with)(?: an?| the)?:?\s+\Z"
)
_FAILURE_WORD_PATTERN = re.compile(
    r"(?i)error|\b(?:fatal|fail(?:ed|ure)|fault|refused|denied|invalid|unable|cannot|could not|no such|timed out"
    r"|not (?:found|allowed|permitted|supported|defined|a function)|unexpected|undefined|unknown|unsupported"
    r"|unauthorized|forbidden|unavailable|out of (?:memory|range)|too many|already (?:exists|in use)|exceeded)\b"
)


def _is_verbatim(text: str, quote: re.Match[str]) -> bool:
    words = quote["words"]
    context_start = max(0, quote.start() - _CONTEXT_CHARACTERS)
    if len(words) == 1 or _INPUT_CUE_PATTERN.search(text, context_start, quote.start()):
        return True
    # Capitalized text is usually an interface label, which the reader may see in Japanese.
    if not words.islower() or " " in words:
        return False
    return bool(
        _PRECEDING_CUE_PATTERN.search(text, context_start, quote.start())
        or _FOLLOWING_CUE_PATTERN.match(text, quote.end())
    )


def _is_error_message(text: str, quote: re.Match[str]) -> bool:
    context_start = max(0, quote.start() - _CONTEXT_CHARACTERS)
    return bool(
        _MESSAGE_PRECEDING_CUE_PATTERN.search(text, context_start, quote.start())
        or _MESSAGE_FOLLOWING_CUE_PATTERN.match(text, quote.end())
        or (_OUTPUT_CUE_PATTERN.search(text, context_start, quote.start()) and _FAILURE_WORD_PATTERN.search(quote[0]))
    )


def _find_quotes(
    text: str, pattern: re.Pattern[str], is_selected: Callable[[str, re.Match[str]], bool]
) -> Iterator[Span]:
    """Yield the last group of each match of `pattern` in a list of quotes of which any `is_selected`."""
    quote_lists: list[list[re.Match[str]]] = []
    for quote in pattern.finditer(text):
        if not (quote_lists and _LIST_SEPARATOR_PATTERN.fullmatch(text, quote_lists[-1][-1].end(), quote.start())):
            quote_lists.append([])
        quote_lists[-1].append(quote)
    for quotes in quote_lists:
        if any(is_selected(text, quote) for quote in quotes):
            yield from (quote.span(quote.lastindex or 0) for quote in quotes)


def find_verbatim_quotes(text: str) -> Iterator[Span]:
    """Yield the span inside each verbatim quote in `text`. If one quote of a list is verbatim, all of them are."""
    return _find_quotes(text, _QUOTE_PATTERN, _is_verbatim)


def find_error_messages(text: str) -> Iterator[Span]:
    """Yield the span inside each quoted error message in `text`, which the reader needs in English to search for."""
    return _find_quotes(text, _MESSAGE_PATTERN, _is_error_message)
