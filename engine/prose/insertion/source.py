"""Writes into the comments, docstrings and string literals of a source file, verified with Pygments."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pygments.token import Comment, String

from seqassist.engine.prose.formats.source_file import SourceFile
from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.insertion.lexed import LexedRegion
from seqassist.engine.prose.insertion.restructuredtext import LITERAL_BLOCK_MARKER
from seqassist.engine.prose.insertion.writer import BLOCK_END, Writer
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.positions.lines import CONTEXT_RADIUS_CHARACTERS, NEWLINE, find_line_end, find_line_start
from seqassist.engine.prose.source.comment_conventions import DOCSTRING_SECTIONS
from seqassist.engine.prose.source.comment_markup import DOXYGEN_ARGUMENT
from seqassist.engine.prose.source.commented_code import find_trailing_directive, is_tool_directive

_ENTITY_PATTERN = re.compile(r"&#?\w{2,8};")
_VERIFIED_TAIL_CHARACTERS = 500  # lexed after the last sentence
# Pygments misses some effects of these delimiters, so a translation must not add one.
_DELIMITER = (
    r"""\*/|/\*|--!?>|\"\"\"|'''|\?>|%>|(?i:</script|</style)|(?:\\|\?\?/)[ \t]*(?![^\r\n])|```|~~~|>>>"""
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x85\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)
_DELIMITER_BY_LEXER = {"XML": "--", "Julia": r"\$|#=", "Elixir": r"#\{", "OCaml": r'"|\(\*', "Haskell": r"\{-"}
_ESCAPE_SEQUENCE_PATTERN = re.compile(r"\\+(?:N\{[^{}]*\}|[A-Za-z0-9]+|[!-~])?")
_NON_UTF8_DECLARATION_PATTERN = re.compile(r"(?:#.*\n)?#.*coding[:=][ \t]*+(?!(?i:utf-?8))")
# Sphinx, Doxygen and URL detection need a space between this markup and Japanese.
_SPACED_MARKUP_PATTERN = re.compile(
    rf"(?::[a-z:]+:)`[^`]+`|``[^`]+``|`[^`]+`__?|{DOXYGEN_ARGUMENT}|https?://[!-~]+|(?<![!-~])@[a-z_][a-z_\d]*+(?![!-~])"
)
_TRAILING_SPACE_PATTERN = re.compile(r" +(?=[A-Za-z`])")
_STRING_SYNTAX_PATTERN = re.compile(r"[\\%{}$`]|&#?\w+;|&$")  # a second placeholder would need a second argument
_BYTES_OPENER_PATTERN = re.compile(r"""(?i)(?<![\w\\])(?:b|br|rb)#*["']""")
_SECTION_HEADER_PATTERN = re.compile(  # of a docstring, in the Google or the NumPy style
    rf"(?:{DOCSTRING_SECTIONS})"
    r"(?::[ \t]*[\r\n]|[ \t]*[\r\n]\s*---)"
)
_NON_TEXT_STRING_TYPES = (String.Affix, String.Char, String.Delimiter, String.Interpol, String.Regex, String.Symbol)


def _is_string_text(token_type: Any) -> bool:
    return token_type in String and token_type not in _NON_TEXT_STRING_TYPES


def _pad_markup(markup: re.Match[str]) -> str:
    """Return the text of `markup`, with a space on each side that touches a non-ASCII letter."""
    before = markup.string[: markup.start()][-1:]
    after = markup.string[markup.end() :][:1]
    left, right = (" " if neighbor.isalpha() and not neighbor.isascii() else "" for neighbor in (before, after))
    return left + markup[0] + right


class SourceWriter(Writer):
    """Writes into the part of `source` from `start` to `end`, in the language of `source_file`."""

    suffix_regex = rf"(?:{BLOCK_END})+$|{LITERAL_BLOCK_MARKER}"

    def __init__(self, source: str, source_file: SourceFile, start: int, end: int) -> None:
        super().__init__(source, source_file.inline_rules)
        self._source_file = source_file
        checkpoint = source_file.comment_lexer.find_checkpoint(source, find_line_start(source, start))
        self._region = LexedRegion(
            source_file.lexer, source, checkpoint.offset, end + _VERIFIED_TAIL_CHARACTERS, checkpoint.state_stack
        )
        self._token_types = self._region.get_token_types()
        self._is_literal = False

    def accepts_literal(self, start: int, end: int) -> bool:
        """Return whether `start` to `end` is strictly inside the quotes of one string literal that is not JSON's."""
        if start == 0 or end >= len(self.source) or self._region.lexer.name.startswith("JSON"):
            return False
        if not all(self._get_token_type(offset) in String for offset in range(start - 1, end + 1)):
            return False
        opener = re.search(r"""["'`]""", self._get_literal_prefix(start))
        is_text = _is_string_text(self._get_token_type(end - 1))
        self._is_literal = bool(is_text and opener and opener[0] not in self.source[start:end])
        return self._is_literal

    def is_directive(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` is a docstring section header, or the text of a string among comments."""
        start = sentence.offsets[0]
        is_header = _SECTION_HEADER_PATTERN.match(self.source, start)
        return bool(is_header) or not self._source_file.is_rewritable(self.source, start)

    def find_offset(self, sentence: SourceSentence) -> int:
        """Return the insertion offset for `sentence`, which in a string literal is its end."""
        return sentence.end if self._is_literal else super().find_offset(sentence)

    def escape_translation(self, sentence: SourceSentence, japanese: str) -> str:
        """Return `japanese`, the translation of `sentence`, escaped for a comment or verbatim for a literal."""
        return japanese if self._is_literal else super().escape_translation(sentence, japanese)

    def escape_text(self, sentence: SourceSentence, text: str) -> str:
        """Return `text`, HTML-escaped if the source of `sentence` contains HTML entities."""
        has_entities = _ENTITY_PATTERN.search(self.source, sentence.offsets[0], sentence.end)
        return html.escape(text, quote=False) if has_entities else text

    def create_edits(self, offset: int, text: str) -> list[Edit]:
        """Return the edits that insert `text` at `offset`, separated from a closing delimiter."""
        return super().create_edits(offset, text if self._is_literal else self._separate_from_closer(text, offset))

    def create_replacement_edits(self, sentence: SourceSentence, text: str) -> list[Edit]:
        """Return the edit that replaces `sentence` with `text`. After a wrapped sentence, the next starts a line."""
        start, end = sentence.get_replaced_span()
        text = _SPACED_MARKUP_PATTERN.sub(_pad_markup, text)
        if self.source.startswith("::", end - 1):
            return [Edit(start, text.rstrip(":：。") + ":", end - start)]
        line_start = find_line_start(self.source, end)
        if line_start > start and (space := _TRAILING_SPACE_PATTERN.match(self.source, end)):
            last_line = sentence.slice_by_source_range(line_start, end)
            line_ending = re.findall(NEWLINE, self.source[start:line_start])
            if (
                line_ending
                and last_line.text.strip()
                and not any(item.start < line_start < item.end for item in sentence.markup)
            ):
                margin_end = last_line.offsets[len(last_line.text) - len(last_line.text.lstrip())]
                margin_end = min([margin_end, *(item.start for item in sentence.markup if item.start >= line_start)])
                return [Edit(start, text + line_ending[-1] + self.source[line_start:margin_end], space.end() - start)]
        return [Edit(start, self._separate_from_closer(text, end), end - start)]

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether `edits` stay inside their comment or string literal and change no token type."""
        if self._region.lexer.name == "Python" and _NON_UTF8_DECLARATION_PATTERN.match(self.source):
            return False
        return self._region.preserves_tokens(edits, self._accepts_edit)

    def _accepts_edit(self, edit: Edit, token_types: list[Any]) -> bool:
        anchor_type = self._get_token_type(edit.offset if edit.length else edit.offset - 1)
        if anchor_type in String and _BYTES_OPENER_PATTERN.match(self._get_literal_prefix(edit.offset).lstrip()):
            return False  # bytes literals allow only ASCII
        if self._is_literal:
            opening_quotes = re.findall(r"""["']""", self._get_literal_prefix(edit.offset))[:1]
            has_syntax = _STRING_SYNTAX_PATTERN.search(edit.text) or any(quote in edit.text for quote in opening_quotes)
            return not has_syntax and all(map(_is_string_text, token_types))
        if self._adds_syntax(edit):
            return False
        line_prefix = self.source[find_line_start(self.source, edit.offset) : edit.offset]
        if self._region.lexer.name == "PHP" and line_prefix.rfind("?>") > line_prefix.rfind("<?"):
            return False  # `?>` ends a line comment, which Pygments does not recognize
        expected_type = String if anchor_type in String else Comment
        return all(
            token_type in expected_type or token_type in String.Doc or character.isspace()
            for character, token_type in zip(edit.text, token_types, strict=True)
        )

    def _adds_syntax(self, edit: Edit) -> bool:
        """Return whether `edit` adds a delimiter, a tool directive or an escape sequence to its comment."""
        if is_tool_directive(edit.text) or find_trailing_directive(edit.text) is not None:
            return True
        start = find_line_start(self.source, edit.offset)
        end = find_line_end(self.source, edit.offset + edit.length)
        delimiter = "|".join(filter(None, [_DELIMITER, _DELIMITER_BY_LEXER.get(self._region.lexer.name)]))
        original_delimiters = Counter(re.findall(delimiter, self.source[start:end]))
        if Counter(re.findall(delimiter, apply_edits(self.source, start, end, [edit]))) - original_delimiters:
            return True
        # Docstrings and Java comments reject a malformed escape, so each must be a copy of one in the English.
        english_start = edit.offset if edit.length else max(edit.offset - CONTEXT_RADIUS_CHARACTERS, 0)
        known_escapes = _ESCAPE_SEQUENCE_PATTERN.findall(self.source, english_start, edit.offset + edit.length)
        return not set(_ESCAPE_SEQUENCE_PATTERN.findall(edit.text)) <= set(known_escapes)

    def _separate_from_closer(self, text: str, offset: int) -> str:
        """Return `text` with a space if it could join the closer at `offset`, as in `--->` or four quotes."""
        touches_closer = re.fullmatch(r"""[-"'*\]][-"'*/\]]""", text[-1:] + self.source[offset : offset + 1])
        return f"{text} " if touches_closer else text

    def _get_token_type(self, offset: int) -> Any:
        return self._token_types[offset - self._region.start]

    def _get_literal_prefix(self, offset: int) -> str:
        """Return the text from the start of the string literal that contains `offset` up to `offset`."""
        start = offset
        while start > self._region.start and self._get_token_type(start - 1) in String:
            start -= 1
        return self.source[start:offset]
