"""Parses the inline markup of a paragraph into a segment: plain text, and the markup that a writer restores.

A rule is a regular expression, and rules run in order. Each match is masked with NUL characters for the later rules.
Its last named group gives the kind of markup, so a format gets write-back from its rules alone:

- `text`: a pair, such as a link or emphasis. The group is kept, and is visible to later rules. What precedes and
  follows it in the match goes around the aligned Japanese. A pair may span sentences.
- `code`: an atom whose group is kept between backticks. The match needs a character on each side of the group.
- `token`: like `code`, but the group may be the whole match, as for a template token.
- `literal`: an atom whose group is kept verbatim, such as an escaped character or a URL.
- `symbol`: an atom whose group is decoded to one character, such as an entity.
- `break`: a hard break. It ends the sentence, unless a lowercase letter follows.
- no named group: a hidden atom, such as a footnote reference or a citation. Inside a sentence, it goes after the
  Japanese aligned with the preceding word. Hidden atoms keep their order.

Atoms are written back in their source spelling. Markup before or after a sentence stays where it is.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from html import unescape

from seqassist.engine.prose.positions.mapped_text import MappedText
from seqassist.engine.text.spans import Span

BLOCK_TAGS = (
    "p|div|br|li|ul|ol|h[1-6]|t[dhr]|table|details|summary|remarks|returns|param|typeparam|exception|para|value"
)
_HTML_TAG = rf"</?(?:{BLOCK_TAGS}|a|b|i|u|em|strong|span|su[bp]|img|small|center)(?:\s[^<>]*)?/?>|<!--|-->"
_CHARACTER_BY_SYMBOL = {
    "~": " ",
    "\\\\": " ",
    "\\ ": " ",
    "\\,": " ",
    "``": '"',
    "''": '"',
    "`": "'",
    "--": "–",
    "---": "—",
}
_INVISIBLE_CHARACTERS = frozenset("\u00ad\u200b\u2060\ufeff")  # soft hyphens and zero-width spaces split words
_MASK_CHARACTER = "\0"  # hides a character that one rule has processed from the later rules

_RST_ROLE_WITH_TARGET = r"(?::[\w-]{1,20}){1,2}:`[^`<]+ <(?P<code>[^`<>]+)>`"
_RST_ROLE = r"(?::[\w-]{1,20}){1,2}:`[~!]?(?P<code>[^`]+)`"
_RST_HYPERLINK = r"(?<![\w`])`(?=\S)(?P<text>[^`<]+?)(?:\s<[^`<>]+>)?`__?(?![\w`])"
_BACKTICK_CODE = r"(?<![`\\])(`++)\s?(?P<code>[^`]+?)\s?\1(?!`)"
_CODE_WITH_BACKTICK = r"(?P<literal>(?<!`)(``++).{1,300}?\2)"  # one backtick cannot delimit this code
_JAVADOC_INLINE_TAG = r"\{@(?:code|link|linkplain|literal|value)\s+(?P<code>(?:[^{}]|\{[^{}]*\})++)\}"
_HTML_CODE = r"<(code|c|tt|kbd)>(?P<code>[^<]+)</\1>"
_XML_DOC_REFERENCE = r'<(?:see|paramref|typeparamref) \w+="(?P<code>[^"]+)"\s*/>'
_CODE_RULES = (
    _RST_ROLE_WITH_TARGET,
    _RST_ROLE,
    _RST_HYPERLINK,
    _BACKTICK_CODE,
    _CODE_WITH_BACKTICK,
    _JAVADOC_INLINE_TAG,
    _HTML_CODE,
    _XML_DOC_REFERENCE,
)
MARKDOWN_LINK = r"(?<!\w)!?\[(?P<text>[^][]*)\](?:\((?:[^()]|\([^()]*\))*+\)|\[[^][]*\])"
_FOOTNOTE_REFERENCE = r"\[\^[\w-]+\]|\s\[[\w#*]+\]_"
BRACKETED_CODE = rf"(?<!\w)\[(?P<text>{_MASK_CHARACTER}+)\]"
_HTML_PAIR = r"<(a|b|i|u|em|strong|span|su[bp]|small)(?:\s[^<>]*)?>(?P<text>[^<>]+)</\1>"
_AUTOLINK = r"<(?P<literal>\w+://[^\s<>]+|[\w.+-]+@[\w.-]+)>"
BARE_URL = rf"(?P<literal>\b\w++://[^\s*{_MASK_CHARACTER}]+(?<![.,;:!?)]))"
_LINK_RULES = (
    MARKDOWN_LINK,
    MARKDOWN_LINK,  # a badge is an image in a link
    _FOOTNOTE_REFERENCE,
    BRACKETED_CODE,
    _AUTOLINK,
    _HTML_PAIR,
    _HTML_PAIR,  # the enclosing element
    _HTML_TAG,
    BARE_URL,
)
ASTERISK_EMPHASIS_RULES = (
    r"\*\*(?<![\w/]\*\*)(?=[^\s*])(?P<text>[^*]+)(?<=\S)\*\*",
    *[r"\*(?<![\w/]\*)(?=[^\s*])(?P<text>[^*]+)(?<=\S)\*(?!\w)"] * 3,  # innermost first
)
HEADING_SUFFIX = r"(?:\s(?:#++|\{:? ?[#.][\w-][^{}]*\}))+"  # closing hashes, and attributes such as {#id}
STRIKETHROUGH = r"~~(?P<text>[^~]+)~~"
_UNDERSCORE_EMPHASIS_TEMPLATE = (  # not in a path
    r"(?<![\w/\\])(_{{1,{}}})(?=[^\s_])(?P<text>.{{1,300}}?)(?<=[^\s_])\1(?![\w/]|\.[a-z])"
)
_HTML_ENTITY = r"(?P<symbol>&#?\w{2,8};)"

COMMON_RULES = (
    *_CODE_RULES,
    *_LINK_RULES,
    *ASTERISK_EMPHASIS_RULES,
    _UNDERSCORE_EMPHASIS_TEMPLATE.format(1),  # single underscores only, since __init__ is an identifier
    _HTML_ENTITY,
)

_MARKDOWN_MATH = r"(?<![\w\\$])(\$\$?)(?=\S)(?P<code>[^$]+)(?<=\S)\1(?!\w)"
_MARKDOWN_ESCAPE = r"\\(?P<literal>[!-/:-@\[-`{-~])"
TAG_ATTRIBUTES = r"""(?:\s(?:[^<>"'{]|"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*+\})*+)?/?"""
_KEY_SEPARATOR = r"</kbd>(?=\s?\+\s?<kbd>)|(?<=\+)<kbd>(?<=>\+<kbd>)|<kbd>(?<=>\s\+\s<kbd>)"  # a chord is one atom
_MYST_ROLE = rf"\{{[a-z][\w:-]*\}}(?P<literal>{_MASK_CHARACTER}+)"  # before code that is already masked
_TEMPLATE_TOKEN = (
    r"(?P<token>\$?\{\{(?:[^{}]|\{[^{}]*\})*+\}\}\}?|\{%[^%]*+(?:%(?!\})[^%]*+){0,9}%\}|\+\+\w+(?:\+[\w-]+)*\+\+)"
)
_PARENTHESIS_MATH = r"\\\((?P<code>.{1,300}?)\\\)"
_LABELED_WIKI_LINK = r"(?<!!)\[\[[^][|]+\|(?P<text>[^][]+)\]\]"
_WIKI_LINK = r"!?\[\[(?=\w)(?P<code>[^][]+)\]\]"
_INLINE_LINK = (  # may follow a letter, and may have attributes
    r"!?\[(?P<text>(?:[^][]|\[[^][]*\](?![(\[]))*+)\]\((?:[^()]|\([^()]*\))*+\)(?:\{:? ?(?:[#.]|\w+=)[^{}]*\})?"
)
_ATTRIBUTED_SPAN = r"(?:(?<![\w:]):[a-z][\w-]*)?\[(?P<text>[^][]+)\]\{ ?(?:[#.]|\w+=)[^{}]*\}"  # Pandoc, directives
BLOCK_ID = r"\s\^[A-Za-z\d-]+"  # of Obsidian, at the end of a paragraph
_CITATION = r"\s?\[-?@\w[^][]*\](?![(\[])|\[\^[^][\s]+\]"
_HTML_COMMENT = r"<!--.{0,1000}?-->"
_HARD_BREAK = r"(?P<break>(?:<br\s*/?>[ \t]*\n?|(?<! ) {2,}+\n|(?<!\\)\\\n))"
_MARKDOWN_HTML_PAIR = (
    r"<(a|abbr|b|big|cite|del|dfn|em|font|i|ins|mark|q|s|small|span|strong|su[bp]|u|[A-Z]\w*)"
    rf"{TAG_ATTRIBUTES}>(?P<text>(?:[^<]|<(?![A-Za-z/]))++)</\1>"
)
_CODE_ELEMENT = rf"<(code|samp|var|kbd|tt){TAG_ATTRIBUTES}>(?P<code>(?:[^<]|<(?!/?\1\b))++)</\1>"
_HIDDEN_TAG = rf"</?(?:{BLOCK_TAGS}|a|b|i|u|em|strong|span|su[bp]|img|small|center|wbr){TAG_ATTRIBUTES}>"
_PLACEHOLDER_TAG = r"(?P<literal></?[A-Za-z][\w.:-]*/?>)"
_OTHER_TAG = rf"(?P<token><[A-Za-z][\w.:-]*(?=(?:\s++[A-Za-z_:][\w.:-]*+)++[=>]|\s*/){TAG_ATTRIBUTES}>)"
_WWW_LINK = rf"(?P<literal>(?<![\w./-])www\.[^\s*{_MASK_CHARACTER}]+(?<![.,;:!?)]))"
_EMOJI_CODE = r"(?<![\w:])(?P<token>(?::(?:[a-z][a-z\d_-]*|[-+]1|100):)+)(?!\w)"
_DUNDER_NAME = r"(?<!\w)(?P<literal>__[a-z\d_]+?__)(?!\w)"
_HIGHLIGHT = r"(?<![\w=])==(?=\w)(?P<text>[^=]+)(?<=\S)==(?![\w=])"
_MARKDOWN_ATOM_RULES = (_KEY_SEPARATOR, *_CODE_RULES, _MYST_ROLE, _CODE_ELEMENT, _HTML_COMMENT, _TEMPLATE_TOKEN)
_MARKDOWN_TEXT_RULES = (
    _MARKDOWN_MATH,
    _PARENTHESIS_MATH,
    _HARD_BREAK,
    _MARKDOWN_ESCAPE,
    _LABELED_WIKI_LINK,
    _WIKI_LINK,
    _CITATION,
    _ATTRIBUTED_SPAN,
    _INLINE_LINK,
    _INLINE_LINK,  # a badge is an image in a link
    MARKDOWN_LINK,
    MARKDOWN_LINK,
    BRACKETED_CODE,
    _AUTOLINK,
    rf"<img{TAG_ATTRIBUTES}>",
    *[_MARKDOWN_HTML_PAIR] * 3,  # innermost first
    _HIDDEN_TAG,
    _PLACEHOLDER_TAG,
    _OTHER_TAG,
    BARE_URL,
    _WWW_LINK,
    _EMOJI_CODE,
    _DUNDER_NAME,
    *ASTERISK_EMPHASIS_RULES,
    *[_UNDERSCORE_EMPHASIS_TEMPLATE.format(3)] * 2,
    STRIKETHROUGH,
    _HIGHLIGHT,
    rf"(?:{HEADING_SUFFIX}|{BLOCK_ID})\s*$",
    _HTML_ENTITY,
)
MARKDOWN_RULES = (*_MARKDOWN_ATOM_RULES, *_MARKDOWN_TEXT_RULES)
_MDX_COMMENT = r"\{/\*.{0,1000}?\*/\}"
_MDX_EXPRESSION = r"(?<![\\=])(?P<token>\{(?!#)(?:[^{}]|\{[^{}]*\})*+\})"
MDX_RULES = (*_MARKDOWN_ATOM_RULES, _MDX_COMMENT, _MDX_EXPRESSION, *_MARKDOWN_TEXT_RULES)


class MarkupKind(StrEnum):
    """The kind of a piece of inline markup. The value is the name of the rule's group."""

    PAIR = "text"
    CODE = "code"
    TOKEN = "token"
    LITERAL = "literal"
    SYMBOL = "symbol"
    BREAK = "break"
    HIDDEN = "hidden"


@dataclass(frozen=True)
class Markup:
    """A match of an inline rule from source offset `start` to `end`, whose group is `content_start` to `content_end`.

    `opener`, `content` and `closer` are the source spelling before, of and after the group, on one line.
    """

    kind: MarkupKind
    start: int
    content_start: int
    content_end: int
    end: int
    opener: str
    content: str
    closer: str

    def get_spelling(self) -> str:
        """Return the source spelling of the whole match, on one line."""
        return self.opener + self.content + self.closer


@dataclass(frozen=True)
class Segment(MappedText):
    """A paragraph on one line, with its inline code in backticks. `markup` is ordered by start, outermost first."""

    markup: tuple[Markup, ...]


def create_ansi_rules(escape_regex: str) -> tuple[str, ...]:
    """Return the rules for ANSI colour codes whose escape character matches `escape_regex`.

    Codes and the reset that follows them are a pair. Any other code is a hidden atom.
    """
    code = rf"{escape_regex}\[[\d;:]*+[mK]"
    reset = rf"{escape_regex}\[(?:0*|2[2-9]|[34]9|39;49(?:;00)?)m"
    return rf"(?!{reset})(?:{code}){{1,8}}+(?P<text>(?:(?!{escape_regex}).)++){reset}", code


_ANSI_RULES = create_ansi_rules(r"\x1b")


def strip_markup(paragraph: MappedText, rules: tuple[str, ...]) -> Segment:
    """Return `paragraph` without ANSI colour codes and the markup that `rules` match, and with whitespace collapsed."""
    replacements = list(paragraph.text)  # the output for each input character; empty if it is deleted
    matches: list[re.Match[str]] = []

    def apply_rule(match: re.Match[str]) -> str:
        matches.append(match)
        return _apply_rule(match, replacements)

    masked_text = paragraph.text
    for rule in (*_ANSI_RULES, *rules):
        masked_text = re.sub(rule, apply_rule, masked_text, flags=re.S)
    characters: list[str] = []
    offsets = []
    for replacement, offset in zip(replacements, paragraph.offsets, strict=True):
        if replacement in _INVISIBLE_CHARACTERS:
            continue
        if replacement.isspace():
            replacement = " " if characters and characters[-1] != " " else ""
        characters += replacement
        offsets += [offset] * len(replacement)
    markup = [_create_markup(paragraph, match) for match in _drop_enclosed_matches(matches)]
    markup.sort(key=lambda item: (item.start, -item.end))
    return Segment("".join(characters), tuple(offsets), tuple(markup))


def _get_group_span(match: re.Match[str]) -> Span:
    return match.span(match.lastgroup) if match.lastgroup else (match.end(), match.end())


def _apply_rule(match: re.Match[str], replacements: list[str]) -> str:
    """Update `replacements` for `match`, and return the masked text of equal length that later rules read."""
    kind = match.lastgroup
    start, end = match.span()
    keep_start, keep_end = _get_group_span(match)
    kept_text = match.string[keep_start:keep_end]
    replacements[start:keep_start] = [""] * (keep_start - start)
    replacements[keep_end:end] = [""] * (end - keep_end)
    if kind == MarkupKind.CODE:
        replacements[keep_start - 1] = replacements[keep_end] = "`"
    elif kind == MarkupKind.TOKEN:
        replacements[keep_start] = "`" + replacements[keep_start]
        replacements[keep_end - 1] += "`"
    elif kind == MarkupKind.BREAK:
        replacements[start:end] = [" "] + [""] * (end - start - 1)
    elif kind == MarkupKind.SYMBOL and len(symbol := _CHARACTER_BY_SYMBOL.get(kept_text) or unescape(kept_text)) == 1:
        replacements[start:end] = [symbol] + [""] * (end - start - 1)
    visible_text = kept_text if kind == MarkupKind.PAIR else ""
    return (_MASK_CHARACTER * (keep_start - start) + visible_text).ljust(end - start, _MASK_CHARACTER)


def _drop_enclosed_matches(matches: list[re.Match[str]]) -> list[re.Match[str]]:
    """Return `matches` without the empty ones, and those inside a later atom or the delimiter of a later pair."""
    masked_indices: set[int] = set()
    outer_matches = []
    for match in reversed(matches):
        start, end = match.span()
        if start < end and not {start, end - 1} <= masked_indices:
            outer_matches.append(match)
            keep_start, keep_end = _get_group_span(match) if match.lastgroup == MarkupKind.PAIR else (end, end)
            masked_indices.update(range(start, keep_start), range(keep_end, end))
    return outer_matches


def _create_markup(paragraph: MappedText, match: re.Match[str]) -> Markup:
    start, end = match.span()
    keep_start, keep_end = _get_group_span(match)
    kind = MarkupKind(match.lastgroup or MarkupKind.HIDDEN)
    if kind == MarkupKind.PAIR and not match[kind].strip():
        kind = MarkupKind.HIDDEN  # such as an image without a description
    source_start, source_end = paragraph.get_source_span(start, end)
    content_start = paragraph.offsets[keep_start] if keep_start < end else source_end
    content_end = paragraph.offsets[keep_end] if keep_end < end else source_end
    text = paragraph.text[start:end].replace("\n", " ")
    opener = text[: keep_start - start]
    content = text[keep_start - start : keep_end - start]
    return Markup(kind, source_start, content_start, content_end, source_end, opener, content, text[keep_end - start :])
