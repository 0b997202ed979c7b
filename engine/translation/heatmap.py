"""Renders word alignments as an SVG heatmap: one grid per sentence, with English columns and Japanese rows."""

from collections.abc import Iterator, Sequence
from html import escape
from unicodedata import east_asian_width

from seqassist.engine.errors import SeqassistError
from seqassist.engine.text.spans import Span
from seqassist.engine.translation.result import Translation

MAX_SENTENCE_COUNT = 100
MAX_LABEL_CHARACTERS = 24
MIN_VISIBLE_WEIGHT = 0.01
CELL_PIXELS = 26
FONT_PIXELS = 14
MARGIN_PIXELS = 16


def _format_label(word: str) -> str:
    # XML cannot represent control characters or lone surrogates.
    label = "".join(character if character.isprintable() else "\ufffd" for character in word)
    return label if len(label) <= MAX_LABEL_CHARACTERS else label[: MAX_LABEL_CHARACTERS - 1] + "…"


def _format_labels(text: str, word_spans: Sequence[Span]) -> list[str]:
    return [_format_label(text[start:end]) for start, end in word_spans]


def _estimate_max_width(labels: Sequence[str]) -> int:
    widths = (sum(1 if east_asian_width(character) in "WF" else 0.65 for character in label) for label in labels)
    return round(FONT_PIXELS * max(widths, default=0))


def _render_grid(
    column_labels: list[str], row_labels: list[str], weights: list[list[float]], left: int, top: int
) -> Iterator[str]:
    width = CELL_PIXELS * len(column_labels)
    height = CELL_PIXELS * len(row_labels)
    yield f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="#eef2f7"/>'
    for column, label in enumerate(column_labels):
        x = left + CELL_PIXELS * column + CELL_PIXELS // 2
        yield f'<text transform="translate({x} {top - 6}) rotate(-45)">{escape(label)}</text>'
    for row, label in enumerate(row_labels):
        y = top + CELL_PIXELS * row
        yield f'<text x="{left - 6}" y="{y + CELL_PIXELS - 8}" text-anchor="end">{escape(label)}</text>'
        for column, weight in enumerate(weights[row]):
            if weight >= MIN_VISIBLE_WEIGHT:
                yield (
                    f'<rect x="{left + CELL_PIXELS * column}" y="{y}" width="{CELL_PIXELS}" height="{CELL_PIXELS}" '
                    f'fill="#0b4f9e" fill-opacity="{weight:.2f}">'
                    f"<title>{escape(column_labels[column])} {escape(label)} {weight:.2f}</title></rect>"
                )


def render_heatmap(translations: Sequence[Translation]) -> str:
    """Return an SVG document with the alignment matrix of each sentence in `translations`."""
    sentence_count = sum(len(translation.sentences) for translation in translations)
    if not 0 < sentence_count <= MAX_SENTENCE_COUNT:
        raise SeqassistError(f"a heatmap shows 1 to {MAX_SENTENCE_COUNT} English sentences, not {sentence_count}")
    elements: list[str] = []
    width = 0
    height = MARGIN_PIXELS
    for translation in translations:
        for sentence in translation.sentences:
            column_labels = _format_labels(translation.source, sentence.attention.source_words)
            row_labels = _format_labels(translation.translation, sentence.attention.target_words)
            rotated_label_extent = round(0.71 * (_estimate_max_width(column_labels) + FONT_PIXELS))  # sin(45°)
            left = MARGIN_PIXELS + _estimate_max_width(row_labels)
            top = height + rotated_label_extent
            elements += _render_grid(column_labels, row_labels, sentence.attention.weights.tolist(), left, top)
            width = max(width, left + CELL_PIXELS * len(column_labels) + rotated_label_extent)
            height = top + CELL_PIXELS * len(row_labels) + MARGIN_PIXELS
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'font-family="sans-serif" font-size="{FONT_PIXELS}">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *elements,
            "</svg>\n",
        ]
    )
