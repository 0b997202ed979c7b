"""Finds the text of HTML, XML, Vue and Svelte. Comments, scripts and styles are read as source code."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.formats.scanned_format import ScannedFormat, iterate_tokens
from seqassist.engine.prose.positions.line_scanner import (
    ScannedLine,
    Token,
    TokenKind,
    create_boundary,
    create_cell_tokens,
)
from seqassist.engine.prose.positions.mapped_text import MappedText
from seqassist.engine.prose.segmentation.inline_markup import BARE_URL, TAG_ATTRIBUTES
from seqassist.engine.text.spans import Span

_MAX_DEPTH = 64
_PHRASE_ELEMENTS = (
    "a|abbr|b|bd[io]|big|cite|data|del|dfn|em|font|i|ins|mark|q|s|small|span|strong|su[bp]|time|u"
    "|(?:router|nuxt)-?link|emphasis|u?link|quote|phrase|uicontrol|gui(?:label|button|menu|menuitem)"
)
_CODE_ELEMENTS = (
    "code|kbd|samp|var|tt|c|literal|command|filename|option|function|parameter|varname|type|constant|envar"
    "|replaceable|application|codeph|filepath"
)
_EMPTY_PHRASE_ELEMENTS = "br|wbr|img|xref|see|paramref"
_INLINE_ELEMENT_PATTERN = re.compile(f"{_PHRASE_ELEMENTS}|{_CODE_ELEMENTS}|{_EMPTY_PHRASE_ELEMENTS}")
_CODE_ELEMENT_PATTERN = re.compile(_CODE_ELEMENTS)
_SCRIPT_ELEMENTS = ("script", "style")
_VERBATIM_ELEMENTS = frozenset(
    "pre textarea svg math xmp i18n programlisting screen synopsis literallayout codeblock".split()
)
_VOID_ELEMENTS = frozenset("area base br col embed hr img input link meta source track wbr".split())
# The text of other XML elements may be data.
_XML_PROSE_ELEMENTS = frozenset(
    "p para simpara title subtitle description summary remarks abstract shortdesc documentation caption li".split()
)
_UNTRANSLATED_PATTERN = re.compile(r"""\b(?:translate=["']?no\b|notranslate\b|lang=["']?pug\b)""")
_VALUE_ATTRIBUTE_PATTERN = re.compile(r"(?i)[\s:]value\s*=")
_TEMPLATE_TOKEN = r"(?P<token>\{\{.{0,500}?\}\}\}?|<\?.{0,500}?\?>|<%.{0,500}?%>)"
_ELEMENT_RULES = (
    r"(?P<symbol>&#?[\w.-]{1,32};)",
    rf"(?i)<({_CODE_ELEMENTS}){TAG_ATTRIBUTES}>(?P<code>.{{1,1000}}?)</\1\s*>",
    rf"""(?i)<(\w+)(?=[^<>]*(?:translate=["']?no\b|notranslate\b)){TAG_ATTRIBUTES}>(?P<code>.{{1,1000}}?)</\1\s*>""",
    r"(?i)(?P<break><br\s*/?>)",
    rf"(?i)(?P<token><(?:xref|see|paramref){TAG_ATTRIBUTES}(?<=/)>)",
    rf"(?i)\s?<(?:img|wbr){TAG_ATTRIBUTES}>|<([\w-]+){TAG_ATTRIBUTES}>\s*</\1>",
    *[rf"<([\w-]+){TAG_ATTRIBUTES}>(?P<text>(?:[^<]|<(?![A-Za-z/]))++)</\1\s*>"] * 4,  # innermost first
    rf"</?[A-Za-z][\w-]*{TAG_ATTRIBUTES}>",
)
_EXPRESSION = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+\}"

_CLOSER_BY_OPENER = {"<!--": "-->", "<![CDATA[": "]]>", "<?": "?>", "<%": "%>", "<!": ">"}
_CLOSER_BY_OPENER |= {"{{": "}}", "{%": "%}", "{#": "#}"}
_TEXT_TOKEN_PATTERN = re.compile(
    r"(?P<tag></?(?P<name>[A-Za-z][\w:.-]*))|(?P<opener><!--|<!\[CDATA\[|<[?%!]|\{[{%#])|(?P<text>[^<{]+|[<{])"
)
_ATTRIBUTES_PATTERN = re.compile(rf"""(?:[^>"'{{]+|"[^"]*"|'[^']*'|{_EXPRESSION})*+""")
_BRACE_PATTERN = re.compile(r"[{}]")
_OUTPUT_OPENER_PATTERN = re.compile(r"\{\{(?![#/^>!]|-? *(?:else|end|if|range)\b)|<[?%]=|\{(?![{%#:/])")


class _Dialect(NamedTuple):
    """`is_xml`: only some elements hold prose. `has_expressions`: braces hold code."""

    is_xml: bool = False
    has_expressions: bool = False


@dataclass(frozen=True)
class _State:
    """The open `tag` as `<name` or `</name`, the `closer` of the open span of `kind`, and the open elements."""

    tag: str = ""
    closer: str = ""
    brace_depth: int = 0
    kind: TokenKind = TokenKind.BOUNDARY
    skipped_elements: tuple[str, ...] = ()  # one element whose content is not prose, repeated for each nested one
    xml_elements: tuple[str, ...] = ()
    follows_link: bool = False


class _LineScanner:
    """Scans `line` from `state` in `dialect`."""

    def __init__(self, dialect: _Dialect, line: str, state: _State) -> None:
        self._dialect = dialect
        self._line = line
        self._tokens: list[Token] = []
        self._position = 0
        self._tag = state.tag
        self._closer = state.closer
        self._brace_depth = state.brace_depth
        self._kind = state.kind
        self._skipped = state.skipped_elements
        self._xml_elements = state.xml_elements
        self._follows_link = state.follows_link

    def scan(self) -> ScannedLine[_State]:
        """Return the tokens of the line and the state after it."""
        while self._position < len(self._line):
            if self._closer:
                self._scan_to_closer()
            elif self._brace_depth:
                self._scan_expression()
            elif self._tag:
                self._scan_attributes()
            else:
                self._scan_text()
        state = _State(
            self._tag,
            self._closer,
            self._brace_depth,
            self._kind,
            self._skipped,
            self._xml_elements,
            self._follows_link,
        )
        is_open = self._tag or self._closer or self._brace_depth or self._skipped
        return ScannedLine(self._tokens, state if is_open else replace(state, kind=TokenKind.BOUNDARY))

    def _emit(self, kind: TokenKind, end: int) -> None:
        self._tokens.append(Token(kind, self._position, end))
        self._position = end

    def _scan_to_closer(self) -> None:
        closer = re.compile(self._closer, re.IGNORECASE).search(self._line, self._position)
        self._emit(self._kind, closer.end() if closer else len(self._line))
        self._closer = "" if closer else self._closer

    def _scan_expression(self) -> None:
        brace = _BRACE_PATTERN.search(self._line, self._position)
        self._brace_depth += 0 if not brace else 1 if brace[0] == "{" else -1
        self._emit(self._kind, brace.end() if brace else len(self._line))

    def _scan_text(self) -> None:
        token = _TEXT_TOKEN_PATTERN.match(self._line, self._position)
        assert token  # the pattern matches any character
        if token["tag"]:
            self._open_tag(token)
        elif self._skipped:
            self._emit(self._kind, token.end())
        elif token[0][0] == "{" and self._dialect.has_expressions:
            self._kind = self._get_template_kind()
            self._brace_depth = 1
            self._emit(self._kind, self._position + 1)
        elif token["opener"]:
            self._kind = TokenKind.EMBEDDED if token[0] == "<!--" else self._get_template_kind()
            self._closer = re.escape(_CLOSER_BY_OPENER[token[0]])
            self._emit(self._kind, token.end())
        else:
            self._follows_link &= token[0].isspace()
            is_data = self._dialect.is_xml and not _XML_PROSE_ELEMENTS.intersection(self._xml_elements[-1:])
            self._emit(TokenKind.READ_ONLY if is_data else TokenKind.TEXT, token.end())

    def _get_template_kind(self) -> TokenKind:
        return TokenKind.INLINE if _OUTPUT_OPENER_PATTERN.match(self._line, self._position) else TokenKind.BOUNDARY

    def _open_tag(self, token: re.Match[str]) -> None:
        self._tag = token[0].lower()
        if not self._skipped:
            name = token["name"].lower()
            is_inline = _INLINE_ELEMENT_PATTERN.fullmatch(name) and (token["name"] != "link" or self._dialect.is_xml)
            is_inline = is_inline and (name != "option" or self._dialect.is_xml)  # code only in DocBook
            self._kind = TokenKind.INLINE if is_inline else TokenKind.BOUNDARY
            if self._follows_link and self._tag == "<a":  # the links of a menu are not one sentence
                self._tokens.append(create_boundary(self._position, self._position))
        self._follows_link = self._tag == "</a"
        self._emit(self._kind, token.end())

    def _scan_attributes(self) -> None:
        attributes = _ATTRIBUTES_PATTERN.match(self._line, self._position)
        assert attributes  # the pattern matches the empty string
        delimiter = self._line[attributes.end() : attributes.end() + 1]
        self._emit(self._kind, attributes.end() + len(delimiter))
        if delimiter == ">":
            self._close_tag(attributes[0])
        elif delimiter == "{":
            self._brace_depth = 1
        else:
            self._closer = delimiter  # of a quoted value that continues on the next line

    def _close_tag(self, attributes: str) -> None:
        name = self._tag.lstrip("</")
        is_end_tag = self._tag.startswith("</")
        self._tag = ""
        if attributes.endswith("/") or (name in _VOID_ELEMENTS and not self._dialect.is_xml):
            return
        if self._skipped:
            if name == self._skipped[0]:
                self._skipped = self._skipped[:-1] if is_end_tag else (*self._skipped, name)[:_MAX_DEPTH]
        elif is_end_tag:
            self._xml_elements = self._xml_elements[: -1 if self._kind == TokenKind.BOUNDARY else None]
        elif name in _SCRIPT_ELEMENTS and not self._dialect.is_xml:
            self._kind = TokenKind.EMBEDDED
            self._closer = f"(?=</{name})"
        elif name == "option" and not self._dialect.is_xml:
            # The end tag is optional, and a form submits the text of an option that has no value.
            if not _VALUE_ATTRIBUTE_PATTERN.search(attributes) or _UNTRANSLATED_PATTERN.search(attributes):
                self._closer = "(?=<)"
        elif (
            name in _VERBATIM_ELEMENTS
            or _CODE_ELEMENT_PATTERN.fullmatch(name)
            or _UNTRANSLATED_PATTERN.search(attributes)
        ):
            self._skipped = (name,)
        elif self._dialect.is_xml and self._kind == TokenKind.BOUNDARY:
            self._xml_elements = (*self._xml_elements, name.rpartition(":")[2])[-_MAX_DEPTH:]


def _scan_line(dialect: _Dialect, line: str, state: _State) -> ScannedLine[_State]:
    if line.isspace() and not (state.closer or state.tag or state.skipped_elements):
        return ScannedLine(create_cell_tokens(line), state)
    return _LineScanner(dialect, line, state).scan()


class Html(ScannedFormat):
    """An HTML document or template. `pre`, `code`, `script`, `style` and attributes are not prose."""

    anchor_regex = r"</(?:p|li|div|para|section)>\r?\n"
    inline_rules: tuple[str, ...] = (*_ELEMENT_RULES, _TEMPLATE_TOKEN, BARE_URL)
    _dialect = _Dialect()
    _lexer_name = "html"
    _rewrites_comments = False

    def __init__(self) -> None:
        super().__init__(partial(_scan_line, self._dialect), _State())

    @cached_property
    def source_format(self) -> PlainText:
        """The format that reads the comments, scripts and styles."""
        from seqassist.engine.prose.formats.source_file import SourceFile

        return SourceFile(self._lexer_name)

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        super().invalidate_from_offset(offset)
        self.source_format.invalidate_from_offset(offset)

    def is_prose(self, source: str, offset: int) -> bool:
        """Return whether a word typed at `offset` of `source` would be in text or in a comment."""
        kind = self.line_index.probe_kind(source, offset)
        return self.source_format.is_prose(source, offset) if kind == TokenKind.EMBEDDED else kind == TokenKind.TEXT

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether `source[offset]` is in a comment, or in text that is not data."""
        if self.is_embedded(source, offset):
            return self.source_format.is_rewritable(source, offset)
        return self.line_index.find_kind(source, offset) in (TokenKind.TEXT, TokenKind.INLINE)

    def find_candidate(self, source: str, offset: int) -> Span | None:
        """Return the first word of text from `offset` on in `source`, or an earlier comment of a source file."""
        word = super().find_candidate(source, offset)
        if not self._rewrites_comments:
            return word
        for token in iterate_tokens(self.line_index, source, offset):
            if word and token.start >= word[0]:
                break
            if token.kind == TokenKind.EMBEDDED:
                comment = self.source_format.find_candidate(source, max(token.start, offset))
                if comment and comment[0] < token.end:
                    return comment
        return word

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph of the text or comment at `offset` of `source`, or None."""
        if self.is_embedded(source, offset):
            return self.source_format.find_paragraph_at(source, offset)
        return super().find_paragraph_at(source, offset)

    def get_inline_rules(self, source: str, offset: int) -> tuple[str, ...]:
        """Return the inline rules of the text or comment at `offset` of `source`."""
        if self.is_embedded(source, offset):
            return self.source_format.get_inline_rules(source, offset)
        return self.inline_rules

    def is_embedded(self, source: str, offset: int) -> bool:
        """Return whether `source[offset]` is in a comment, script or style, which `source_format` reads."""
        return self.line_index.find_kind(source, offset) == TokenKind.EMBEDDED


class Vue(Html):
    """A Vue component, in which the template's text and all comments are prose."""

    _lexer_name = "vue"
    _rewrites_comments = True


class Svelte(Html):
    """A Svelte component, in which braces hold expressions."""

    inline_rules = (*_ELEMENT_RULES, rf"(?P<token>{_EXPRESSION})", BARE_URL)
    _dialect = _Dialect(has_expressions=True)
    _rewrites_comments = True


class Xml(Html):
    """An XML document. All text is hoverable, but only comments and paragraph-like elements are prose."""

    _dialect = _Dialect(is_xml=True)
    _lexer_name = "xml"
    _rewrites_comments = True
