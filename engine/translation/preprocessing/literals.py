"""Finds the literals that a translation must copy: code, URLs, paths, identifiers, format specifiers and numbers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from seqassist.engine.text.spans import Span, merge_spans
from seqassist.engine.translation.preprocessing.accented_names import COMBINING_MARKS, find_accented_names
from seqassist.engine.translation.preprocessing.format_arguments import find_specifiers
from seqassist.engine.translation.preprocessing.number_parser import NumericPhrase, find_amounts, find_magnitudes
from seqassist.engine.translation.preprocessing.quoted_literals import find_error_messages, find_verbatim_quotes
from seqassist.engine.translation.preprocessing.template_tokens import find_template_tokens
from seqassist.engine.translation.preprocessing.time_parser import find_clock_times, find_dates, find_times

_NAME_REGEX = r"[A-Za-z_]\w*"
_ARGUMENTS_REGEX = r"(?:\([^\s()]*\))?"
_OPERAND_REGEX = (
    rf"(?:(?=\w*[_.(]\w|\d|[A-Za-z]\b(?![-'’])|(?i:null|nil|none|true|false)\b)\w+(?:\.\w+)*{_ARGUMENTS_REGEX})"
)
_NON_LATIN_REGEX = rf"[^\x00-\u024f{COMBINING_MARKS}\u1e00-\u1eff\u2000-\u206f\u20a0-\u20cf\u3000\ufeff]"
_PRINTF_PREFIX_REGEX = r"%(?:\d+\$|\(\w+\))?[-+#0]?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[zjtLq])?"
# In both tables, the first entry that matches at an offset wins. These can start anywhere.
_DELIMITED_CODE_REGEXES = {
    "code_span": r"(?P<backticks>`{1,16})[^`](?s:.*?)(?P=backticks)",
    "link_destination": r"(?<=\]\()[^\s()]++(?=[\s)])",
    "link_label": r"(?<=\]\[)[^][]++(?=\])",
    "badge": r"\[!\[[^][]*+\]\([^()]*+\)\]\([^()]*+\)",
    "collapsed_reference_link": r"\[[^][]++\]\[\]",
    "footnote_reference": r"\[\^[\w-]++\]",
    "non_latin_text": f"{_NON_LATIN_REGEX}+",  # Emoji, Japanese
    "character_class": r"(?:\[\^?(?:\w-\w)++[_.-]*\][*+?]?)++",  # [a-z]+
    "variadic_parameter": r"(?<![\w*])\*\*?(?:kw)?args\b(?!\*)",
    "power_operator": r"(?<!\S)\*\*(?!\S)",
    "windows_variable": r"%[A-Z_]{2,}%",
    "printf_specifiers": rf"(?:%%|{_PRINTF_PREFIX_REGEX}[a-zA-Z@](?![a-z]))++",
    "printf_specifier_with_unit": rf"(?<!\d){_PRINTF_PREFIX_REGEX}[dfsu][a-z]{{1,3}}\b",  # %dms
    "positional_specifier": r"(?<!\d)%\d",
    "template_field": r"[$#%]?\{\{?[^{}]{0,40}\}\}?",
    "html_tag": r"</?[A-Za-z][\w:.-]*(?:\s*/)?>",
}
# These cannot start after a word character.
_WORD_CODE_REGEXES = {
    "comparison": rf"(?<!\.){_OPERAND_REGEX}(?: (?:[!=]==?|[<>]=?) -?{_OPERAND_REGEX})+",  # n != 0
    "url": r"""[A-Za-z][A-Za-z0-9+]*://(?:[^\s<>()"`]|\([^\s<>()]*\))+(?<![.,;:!?'’”\]])""",
    "email_address": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "path": r"(?:~|\.\.?|[A-Za-z]:)?[/\\]+[\w.*-]+(?:[/\\]+[\w.*-]*)*(?<!\.)",  # /usr/bin, ./run, C:\Users
    "command_line_option": r"(?<!-)--?[A-Za-z][\w-]*(?:=[\w./:-]*\w)?",
    "sigil_name": rf"[$@]{_NAME_REGEX}",
    "dotfile": r"(?<!\.)\.[a-z]\w*(?:\.\w+)*",
    "qualified_name": (
        rf"(?!(?:[A-Za-z]\.)+[A-Za-z]\b|Ph\.D)(?:[a-z]+-)*{_NAME_REGEX}(?:(?:\.|::|->)\w+)+{_ARGUMENTS_REGEX}"
    ),
    "function_call": rf"{_NAME_REGEX}\(\)",
    "directory": r"(?!w/)[A-Za-z][\w-]*/(?![^\s,.;:)])",  # build/
    "hexadecimal_number": r"0x[\da-fA-F]+",
    "uuid": r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}",
    "iso_date": r"\d{4}-\d\d-\d\d\b",
    "issue_number": r"#\d+\b",
    "prerelease_version": r"v?\d+\.\d+\.\d+-[a-z]+(?:\.?\d+)?",
    "target_triple": r"[a-z]+\d*_\w+(?:-\w+){2,}",  # x86_64-linux-gnu
    "cloud_region": r"[a-z]{2}(?:-[a-z]{3,}){1,2}-\d[a-z]?\b",  # us-east-1
    "snake_case_name": rf"(?:\w*_\w+|\w+_){_ARGUMENTS_REGEX}",
    "camel_case_name": rf"(?:[A-Za-z]*[a-z][A-Z]\w*|[A-Z]{{2,}}[a-z]{{2}}\w*){_ARGUMENTS_REGEX}",
    "multiplication": r"[A-Za-z]\w*+(?:\*\w++)++",
    "alphanumeric_name": r"[A-Za-z]+\d\w*|[A-Z]{2,}-\d+\w*|\d+[A-Za-z]+\d\w*",  # x86, UTF-8
    "language_name": r"[A-Za-z]+\+\+|[A-Z]#",
}
# The group names are the literal kinds, which are part of the placeholder tokens in `tokenizer.model`.
_LITERAL_PATTERN = re.compile(
    rf"(?P<code>{'|'.join(_DELIMITED_CODE_REGEXES.values())}|(?<!\w)(?:{'|'.join(_WORD_CODE_REGEXES.values())}))"
    r"|(?P<year>(?:1\d|20)\d\d)(?![.,:]?\d)"
    r"|(?P<number>\d+(?:[.,:]\d+)*)",
    re.ASCII,
)

# Words joined by symbols are one literal if any part is technical. "and/or" and "read/write" remain prose.
_COMPONENT_REGEX = r"[\w.~*$@%#-]"
_COMPOUND_PATTERN = re.compile(
    rf"(?<!{_COMPONENT_REGEX})"
    rf"(?:{_COMPONENT_REGEX}++(?:(?:[/\\]+|[:?=&+])(?={_COMPONENT_REGEX})|(?<=\w)(?:\[\w*\]|<[A-Z]\w*>)))+"
    rf"{_COMPONENT_REGEX}*/?(?<![.-])"
    r"|(?<![\w*])\*\.\w+",
    re.ASCII,
)
_DIRECTORY_NAME_REGEX = (
    "src|lib|bin|docs?|tests?|refs|origin|upstream|usr|etc|var|tmp|dist|pkg|cmd|scripts|assets|examples|feature"
)
_TECHNICAL_PATTERN = re.compile(
    r"[\\=\[<]|\w_|[a-z][A-Z]|[A-Za-z]\d|\.[a-z]|[$@][A-Za-z]|\w#\d|[a-z]:\d\d|\*/|/\*"
    rf"|^(?:{_DIRECTORY_NAME_REGEX}|application|multipart)/|^text/(?:html|plain|css|csv|xml)"
    r"|^[A-Za-z_.][^/]*/(?:[^/]+/|[^/]*\.\w)"  # Three path components, or a file name.
    r"|^(?i:ctrl|alt|shift|cmd)\+"
)

# An emoji sequence has zero-width joiners, or starts with a character that is also text, as a keycap does.
_EMOJI_SEQUENCE_PATTERN = re.compile(
    rf"(?:[#*0-9©®‼⁉](?=[\ufe0f\u20e3])|{_NON_LATIN_REGEX}(?=[\u200c\u200d]))"
    rf"(?:[\u200c\u200d]?{_NON_LATIN_REGEX}|[#*0-9](?=[\ufe0f\u20e3]))++"
)
_SHORTCODE_PATTERN = re.compile(r"(?<![\w:])(?::(?:[a-z0-9][a-z0-9_+-]*+|[+-]1):)++(?!\w)")
_ENTITY_PATTERN = re.compile(
    r"(?:\b[A-Z]+(?=&amp;[A-Z]))?&(?:amp;[A-Z]+\b|(?:[A-Za-z][A-Za-z\d]+|#\d+|#[Xx][\dA-Fa-f]+);)"
)
_ATTRIBUTE_NAME_REGEX = r"\s++[\w:@.-]++"
_ATTRIBUTE_VALUE_REGEX = r"""=(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|\{(?:[^{}]|\{[^{}]*+\})*+\}|[^\s"'<>`]++)"""
# A tag needs one attribute with a value, or a known boolean attribute, so that <your name> remains prose.
_HTML_ATTRIBUTES_PATTERN = re.compile(
    rf"<[A-Za-z][\w:.-]*+(?=(?:{_ATTRIBUTE_NAME_REGEX})++=|\s+(?:open|disabled|checked|controls|hidden|async|defer)\b)"
    rf"(?:{_ATTRIBUTE_NAME_REGEX}(?:{_ATTRIBUTE_VALUE_REGEX})?)++\s*+/?>",
    re.ASCII,
)
_METHOD_CALL_PATTERN = re.compile(
    rf"(?<![\w.])(?:{_NAME_REGEX}\([^\s()]*+\))?(?:\.{_NAME_REGEX}\([^\s()]*+\))++|(?<=\w)(?:\.\w++\([^\s()]*+\)){{2,}}+",
    re.ASCII,
)


def _find_match_spans(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    return (match.span() for match in pattern.finditer(text))


# Each rule finds spans that are copied. A span can overlap other literals, and is then merged with them.
COPY_RULES: dict[str, Callable[[str], Iterable[Span]]] = {
    "verbatim-quote": find_verbatim_quotes,
    "error-message": find_error_messages,
    "accented-name": find_accented_names,
    "template-token": find_template_tokens,
    "emoji-sequence": partial(_find_match_spans, _EMOJI_SEQUENCE_PATTERN),
    "shortcode": partial(_find_match_spans, _SHORTCODE_PATTERN),
    "entity": partial(_find_match_spans, _ENTITY_PATTERN),
    "html-attributes": partial(_find_match_spans, _HTML_ATTRIBUTES_PATTERN),
    "method-call": partial(_find_match_spans, _METHOD_CALL_PATTERN),
}
# Each rule finds phrases that the model reads as one number. Where phrases overlap, the earlier rule wins.
NUMBER_RULES: dict[str, Callable[[str], Iterable[NumericPhrase]]] = {
    "spelled-time": find_times,
    "clock-time": find_clock_times,
    "date": find_dates,
    "magnitude": find_magnitudes,
    "amount": find_amounts,
}
_PROSE_RULE_NAMES = ("accented-name", "emoji-sequence")


@dataclass(frozen=True)
class Literal:
    """A span that the model sees as one placeholder token, and the `text` that replaces it in the translation."""

    start: int
    end: int
    kind: str  # "code", "number" or "year". The model needs it to choose a counter or a particle.
    text: str
    rule_name: str = ""  # The key in `COPY_RULES` or `NUMBER_RULES`, if one of them found the literal.
    repetition_index: int = 0  # Each `%s` takes another argument, so equal specifiers are counted.

    @property
    def key(self) -> str:
        """The identity of the literal in its sentence. Literals with equal keys share a placeholder."""
        return f"{self.text}\0{self.repetition_index}" if self.repetition_index else self.text

    @property
    def is_code(self) -> bool:
        """Whether the literal is code, a URL or a path, as opposed to a number, a name, an emoji or Japanese."""
        return self.kind == "code" and self.text[0].isascii() and self.rule_name not in _PROSE_RULE_NAMES


def overlaps_literal(literals: Iterable[Literal], start: int, end: int) -> bool:
    """Return whether any of `literals` overlaps the span from `start` to `end`."""
    return any(literal.start < end and start < literal.end for literal in literals)


def _exclude_overlapping(literals: list[Literal], preferred_literals: list[Literal]) -> list[Literal]:
    offsets = {offset for literal in preferred_literals for offset in range(literal.start, literal.end)}
    return [literal for literal in literals if offsets.isdisjoint(range(literal.start, literal.end))]


def _merge_literals(text: str, literals: list[Literal]) -> list[Literal]:
    """Return `literals` in order, with each group of overlapping ones replaced by one code literal."""
    remaining_literals = sorted(literals, key=lambda literal: literal.start, reverse=True)
    merged_literals = []
    for start, end in merge_spans(((literal.start, literal.end) for literal in literals), join_adjacent=False):
        group = []
        while remaining_literals and remaining_literals[-1].start < end:
            group.append(remaining_literals.pop())
        if len(group) == 1:
            merged_literals += group
            continue
        rule_name = next((literal.rule_name for literal in group if (literal.start, literal.end) == (start, end)), "")
        merged_literals.append(Literal(start, end, "code", text[start:end], rule_name))
    return merged_literals


def _find_numbers(text: str, code_literals: list[Literal]) -> list[Literal]:
    """Return the phrases of `NUMBER_RULES`, except those inside `code_literals` or across one of their edges."""
    numbers: list[Literal] = []
    code_offsets = {offset for literal in code_literals for offset in range(literal.start, literal.end)}
    code_ends = {literal.end for literal in code_literals}
    for rule_name, find_phrases in NUMBER_RULES.items():
        phrases = [
            Literal(start, end, "number", japanese, rule_name)
            for start, end, japanese in find_phrases(text)
            # A time can end with a zone that looks like code, such as UTC-8.
            if start not in code_offsets and (end - 1 not in code_offsets or end in code_ends)
        ]
        numbers += _exclude_overlapping(phrases, numbers)
    return numbers


def _count_repeated_specifiers(literals: list[Literal]) -> Iterator[Literal]:
    counts: Counter[str] = Counter()
    for literal in literals:
        is_repeated = counts[literal.text] and find_specifiers(literal.text)
        yield replace(literal, repetition_index=counts[literal.text]) if is_repeated else literal
        counts[literal.text] += 1


def find_literals(text: str) -> list[Literal]:
    """Return the literals of the English `text`, sorted and disjoint."""
    literals = [Literal(*match.span(), str(match.lastgroup), match[0]) for match in _LITERAL_PATTERN.finditer(text)]
    compounds = (match for match in _COMPOUND_PATTERN.finditer(text) if _TECHNICAL_PATTERN.search(match[0]))
    literals += [Literal(*match.span(), "code", match[0]) for match in compounds]
    for rule_name, find_spans in COPY_RULES.items():
        literals += [Literal(start, end, "code", text[start:end], rule_name) for start, end in find_spans(text)]
    literals = _merge_literals(text, literals)
    numbers = _find_numbers(text, [literal for literal in literals if literal.kind == "code"])
    return list(_count_repeated_specifiers(_merge_literals(text, numbers + _exclude_overlapping(literals, numbers))))
