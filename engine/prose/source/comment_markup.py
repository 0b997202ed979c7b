"""The inline rules of comments, string literals and JSX text. `inline_markup` describes how a rule is read."""

import re

from seqassist.engine.prose.positions.lines import MAX_LOOKBACK_CHARACTERS
from seqassist.engine.prose.segmentation.inline_markup import COMMON_RULES, create_ansi_rules

DOXYGEN_ARGUMENT = r"(?<![!-'*-~])[\\@](?:[abcep]|em|ref)\s+(?P<token>[!-~]*[A-Za-z\d_](?:\(\))?)"
_LITERAL_BLOCK_MARKER = r"\s::(?=\s*$)|:(?<=::)(?=\s*$)"
_LABELED_ROLE = r":(?:ref|doc|term):`(?P<text>[^`<]+) <[^`]+`"
_LABELED_LINK_TAG = r"\{@link(?:plain|code)?\s+(?:[^\s(){}|]|\([^(){}]*\))++[\s|]++(?P<text>[^{}]+)\}"
_PREFIXED_LINK_TAG = r"\[(?P<text>[^][]+)\]\{@link\w*\s[^{}]*\}"
_OTHER_INLINE_TAG = r"(?P<token>\{@(?!(?:code|link|linkplain|literal|value)\s)\w[^{}]*\})"
_LABELED_XML_REFERENCE = r'<see \w+="[^"]+">(?P<text>[^<>]+)</see>'
_SYMBOL = r"[*&#]?[A-Za-z_]\w*+(?:(?:::|[.#/@])\w++)*+(?:\(\)|[!?])?"
_SYMBOL_LINK = rf"(?<![\w\]])(?<!\w\()\[(?P<code>{_SYMBOL})\]"  # rustdoc, Go, KDoc and Dart
_YARD_LINK = rf"(?<![\w$\\{{])\{{(?P<code>{_SYMBOL})\}}"
_RDOC_CODE = r"(?<![\w+])\+(?P<code>[\w:@#.?!]+)\+(?![\w+])"
# Emacs Lisp and GNU style. The lookahead rejects an apostrophe inside code that a backtick closes.
_QUOTED_SYMBOL = r"(?<![^\s(/])`(?P<code>[^\s`'][^`']{0,60})'(?![\w']|[^`]{0,300}(?<![\s(/])`)"
_RD_CODE = r"\\(?:code|link|pkg|file)\{(?P<code>[^{}]+)\}"
_SCALADOC_LINK = r"(?<![\w\]])\[\[(?P<code>[A-Za-z][\w.#]*)\]\]"
_HADDOCK_CODE = r"(?<![\w@])@(?P<code>\w[\w.']*)@(?!\w)"
_INLINE_RETURN_TAG = r"\{@(?:return|summary)\s+(?P<text>(?:[^{}]|\{[^{}]*\})++)\}"
_XML_DOC_CLOSER = r"</(?:example|item|description|term)>(?=\s*(?:<|$))"
COMMENT_RULES = (
    _QUOTED_SYMBOL,
    _INLINE_RETURN_TAG,
    _LITERAL_BLOCK_MARKER,
    _LABELED_ROLE,
    _PREFIXED_LINK_TAG,
    _LABELED_LINK_TAG,
    _OTHER_INLINE_TAG,
    _LABELED_XML_REFERENCE,
    *COMMON_RULES,
    _RD_CODE,
    _SCALADOC_LINK,
    _HADDOCK_CODE,
    _XML_DOC_CLOSER,
    DOXYGEN_ARGUMENT,
    _SYMBOL_LINK,
)
RUBY_COMMENT_RULES = (*COMMENT_RULES, _YARD_LINK, _RDOC_CODE)

_ESCAPED_WHITESPACE = r"(?<!\\)(?P<break>(?:\\[nrt])+)"
_ESCAPED_PUNCTUATION = r"""\\(?P<literal>["'`\\/$])"""
_INTERPOLATION = r"(?P<token>[$#]?\{(?:[^{}]|\{[^{}]*\}){1,80}+\}|\\\([^()]*\))"
_LINE_CONTINUATION = r"\\(?=\n)"
_ESCAPED_ANSI_RULES = create_ansi_rules(r"\\(?:0?33|x1[bB]|u001[bB]|u\{1[bB]\}|[eE])")
STRING_RULES = (
    *_ESCAPED_ANSI_RULES,
    _LINE_CONTINUATION,
    _ESCAPED_WHITESPACE,
    _ESCAPED_PUNCTUATION,
    *COMMON_RULES,
    _INTERPOLATION,
)

_JSX_CODE = r"<(code|kbd)\b[^<>]*>(?P<code>[^<>]+)</\1>"
JSX_RULES = (r"""\{["'](?P<literal> )["']\}""", _JSX_CODE, r"</?[A-Za-z][^<>]*>", _INTERPOLATION, *COMMON_RULES)

_GO_DECLARATION_PATTERN = re.compile(
    r"[^\r\n]*+(?:\s*//[^\r\n]*+)*+\s*(?:func (?:\([^()]*\) ?)?|(?:type|var|const|package) )?(\w+)"
)
# Without its declaration, as in a diff, the name is recognized by the verb after it.
_GO_SUBJECT = r"\A(?!(?:It|This|That|Which|Also|Otherwise|Always|Only)\b)[A-Z]\w*(?= (?:returns|reports|implements)\b)"
_GO_PACKAGE_NAME = r"(?<=\APackage )[a-z]\w*(?= (?!is\b|has\b|was\b)[a-z]+s\b)"


def create_go_rules(source: str, offset: int) -> tuple[str, ...]:
    """Return the rules of the Go comment at `offset` of `source`, in which the leading declared name is code."""
    declaration = _GO_DECLARATION_PATTERN.match(source, offset, offset + MAX_LOOKBACK_CHARACTERS)
    subject = f"{_GO_SUBJECT}|{_GO_PACKAGE_NAME}"
    if declaration:
        subject += rf"|(?:\A|(?<=\AA )|(?<=\AAn )|(?<=\AThe )|(?<=\APackage )){declaration[1]}(?=,?\s(?!not\b))"
    return (*COMMENT_RULES, f"(?P<token>{subject})")
