"""The hover formats, and the choice of one for a client."""

from enum import Enum

from lsprotocol import types


class HoverStyle(Enum):
    """A hover format. Its value is the opening and the closing delimiter of a highlighted word."""

    PLAIN = "【", "】"
    # Bare `**` stays literal next to some punctuation. Inside brackets it is always emphasis.
    MARKDOWN = "【**", "**】"
    HTML = '<span style="color:#000000;background-color:#ffd75f;border-radius:3px;">', "</span>"


def select_hover_style(capabilities: types.ClientCapabilities) -> HoverStyle:
    """Return the richest style within the preferred hover format of a client with `capabilities`."""
    hover = capabilities.text_document and capabilities.text_document.hover
    if not hover or not hover.content_format or hover.content_format[0] != types.MarkupKind.Markdown:
        return HoverStyle.PLAIN
    markdown = capabilities.general and capabilities.general.markdown
    return HoverStyle.HTML if markdown and "span" in (markdown.allowed_tags or ()) else HoverStyle.MARKDOWN
