"""Writes into the text of HTML, XML, Vue and Svelte, verified with html.parser."""

import html
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

from seqassist.engine.prose.insertion.scanned import ScannedRegion, ScannedWriter, ScanRange
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.positions.line_scanner import TokenKind

_DECLARATION_CHARACTERS = 1_024  # an encoding is declared within this prefix
_OTHER_ENCODING_PATTERN = re.compile(r"""(?i)(?:<meta\b[^<>]*charset|<\?xml\b[^<>]*encoding)=["']?+(?!utf)""")
_TEMPLATE_ESCAPES = str.maketrans({"{": "&#123;", "}": "&#125;"})


class _TagCounter(HTMLParser):
    """Counts the tags of `text`, and the end tags that do not close the innermost open element."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.tag_counts: Counter[str] = Counter()
        self.mismatch_count = 0
        self._open_tags: list[str] = []
        self.feed(text)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tag_counts[" ".join([tag, *(f"{name}={value}" for name, value in attrs)]).replace("\n", " ")] += 1
        if tag not in ("br", "img", "wbr"):
            self._open_tags.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self.tag_counts[f"/{tag}"] += 1
        if self._open_tags[-1:] == [tag]:
            self._open_tags.pop()
        elif tag not in ("br", "img", "wbr"):
            self.mismatch_count += 1


class HtmlWriter(ScannedWriter):
    """Writes into the text between the tags of a source."""

    suffix_regex = r"(?i)(?:\s*<br\s*/?>)+$"

    def is_directive(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence`, in a selection that includes text, is in a comment, a script or XML data."""
        kind = self.document_format.line_index.find_kind(self.source, sentence.offsets[0])
        return kind in (TokenKind.EMBEDDED, TokenKind.READ_ONLY)

    def is_title(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` ends a heading or the document's title."""
        return bool(re.compile(r"(?i)\s*</(?:h[1-6]|title)>").match(self.source, sentence.end))

    def escape_text(self, sentence: SourceSentence, text: str) -> str:
        """Return `text` escaped. If the source declares another encoding than Unicode, it is all ASCII."""
        text = super().escape_text(sentence, text)
        if _OTHER_ENCODING_PATTERN.search(self.source, 0, _DECLARATION_CHARACTERS):
            return text.encode("ascii", "xmlcharrefreplace").decode()
        return text

    def escape_word(self, word: str) -> str:
        """Return `word` with the syntax of tags, entities and templates as character references."""
        return html.escape(word, quote=False).translate(_TEMPLATE_ESCAPES)

    def create_code(self, code: str) -> str:
        """Return `code` as text, since the document's vocabulary may have no element for it."""
        return self.escape_word(code)

    def find_scan_range(self, start: int, end: int) -> ScanRange:
        """Return the range between the block tags around `start` and `end`, since a minified page is one line."""
        scan = super().find_scan_range(start, end)
        index = self.document_format.line_index
        tokens = index.get_tokens(self.source, index.find_line(self.source, start))
        for token in reversed(tokens[: bisect_right(tokens, start, key=lambda token: token.end)]):
            if token.kind == TokenKind.BOUNDARY:
                scan = ScanRange(token.end, scan.end, self.document_format.initial_state)
                break
        tokens = index.get_tokens(self.source, index.find_line(self.source, end))
        following = tokens[bisect_left(tokens, end, key=lambda token: token.start) :]
        return replace(scan, end=next((token.end for token in following if token.kind == TokenKind.BOUNDARY), scan.end))

    def preserves_markup(self, before: ScannedRegion, after: ScannedRegion) -> bool:
        """Return whether `after` has every tag and template token of `before`, no other tag, and no new mismatch."""
        old = _TagCounter("".join(paragraph.text for paragraph in before.paragraphs))
        new = _TagCounter("".join(paragraph.text for paragraph in after.paragraphs))
        has_same_tags = old.tag_counts <= new.tag_counts and old.tag_counts.keys() == new.tag_counts.keys()
        return has_same_tags and new.mismatch_count <= old.mismatch_count and super().preserves_markup(before, after)
