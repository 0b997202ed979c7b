"""Renders a translation in the richest format that the client supports. Document text never becomes markup."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lsprotocol import types

from seqassist.engine.dictionary import Entry
from seqassist.engine.text import Span
from seqassist.engine.translation import Translation, widen_to_inflected_words
from seqassist.server.hover_style import HoverStyle

SOURCE_LABEL = "原文: "
_WARNING_TEMPLATE = "⚠ 不確かな訳です。{reasons}原文も確認してください。"
_REASON_BY_RULE_NAME = {
    "dropped-negation": "否定が抜けているようです。",
    "added-negation": "原文にない否定があるようです。",
    "at-most": "「最大」(at most) が抜けているようです。",
    "less-than": "「未満」(less than) が抜けているようです。",
    "inverted-less-than": "「未満」(less than) が「以上」になっているようです。",
    "right-side": "「右」(right) が抜けているようです。",
    "east": "「東」(east) が抜けているようです。",
}
_CODE_SPAN_PATTERN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_MARKUP_PATTERN = re.compile(r"[\\`*_\[\]<>&~|#$@]|:(?=/)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)")


def _strip_backticks(code: str) -> str:
    return code.strip("`") if code.startswith("`") else code


def _format_code_span(code: str) -> str:
    code = _strip_backticks(code)
    delimiter = "`" * (1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{delimiter} {code} {delimiter}" if "`" in code else f"{delimiter}{code}{delimiter}"


def _escape_markup(text: str) -> str:
    return _MARKUP_PATTERN.sub(r"\\\g<0>", text)


def _highlight_as_html(text: str, is_code: bool) -> str:
    opening, closing = HoverStyle.HTML.value
    if is_code:  # the theme gives <code> its own colours, so the highlight must be the inner element
        return f"<code>{opening}{_escape_markup(_strip_backticks(text))}{closing}</code>"
    return opening + _escape_markup(text) + closing


def _render_text(text: str, code_spans: Sequence[Span], highlights: Sequence[Span], style: HoverStyle) -> str:
    opening, closing = style.value
    boundaries = sorted({0, len(text), *(offset for span in (*highlights, *code_spans) for offset in span)})
    segments = []
    for start, end in pairwise(boundaries):
        segment = text[start:end]
        is_code = (start, end) in code_spans
        if style is HoverStyle.HTML and any(span[0] <= start < span[1] for span in highlights):
            segments.append(_highlight_as_html(segment, is_code))
            continue
        if style is not HoverStyle.PLAIN:
            segment = _format_code_span(segment) if is_code else _escape_markup(segment)
        if any(start == span[0] for span in highlights):
            segment = opening + segment
        if any(end == span[1] for span in highlights):
            segment += closing
        segments.append(segment)
    return "".join(segments)


def _render_warning(translation: Translation) -> str:
    rule_names = dict.fromkeys(name for sentence in translation.sentences for name in sentence.violated_rules)
    return _WARNING_TEMPLATE.format(reasons="".join(_REASON_BY_RULE_NAME.get(name, "") for name in rule_names))


def _render_source(source: str, style: HoverStyle) -> str:
    source = " ".join(source.split())
    return SOURCE_LABEL + _render_text(source, [code.span() for code in _CODE_SPAN_PATTERN.finditer(source)], [], style)


def render_hover(
    translation: Translation, word_span: Span, style: HoverStyle, entries: Sequence[Entry] = ()
) -> types.MarkupContent:
    """Render `translation` and the dictionary `entries` in `style`, highlighting what aligns with `word_span`.

    The paragraphs are the Japanese, a warning if it is doubtful, the English, and the entries if there are any.
    """
    highlights = widen_to_inflected_words(translation.translation, translation.partners(word_span))
    paragraphs = [_render_text(translation.translation, translation.code, highlights, style)]
    if translation.is_doubtful:
        paragraphs.append(_render_warning(translation))
    paragraphs.append(_render_source(translation.source, style))
    if entries:
        template = "{0.word}: {0.senses}" if style is HoverStyle.PLAIN else "*{0.word}*: {0.senses}"
        paragraphs.append(" ／ ".join(map(template.format, entries)))
    kind = types.MarkupKind.PlainText if style is HoverStyle.PLAIN else types.MarkupKind.Markdown
    return types.MarkupContent(kind, "\n\n".join(paragraphs))
