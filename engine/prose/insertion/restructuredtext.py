"""Writes into reStructuredText, verified with docutils. A title's text is a link target, and its width is syntax."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from unicodedata import east_asian_width

from seqassist.engine.prose.formats.restructuredtext import ADORNMENT, ROLE
from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.insertion.scanned import ScannedRegion, ScannedWriter
from seqassist.engine.prose.insertion.writer import ParagraphRewrite, SentenceRewrite
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.positions.lines import NEWLINE, find_line_end, find_line_start, iterate_lines_upward
from seqassist.engine.prose.segmentation.inline_markup import Markup

LITERAL_BLOCK_MARKER = r"\s*::$"
_SPECIAL_PATTERN = re.compile(r"[\\`*|]|_(?![A-Za-z0-9])|:(?=:)")
_UNDERLINE_PATTERN = re.compile(rf"(?P<newline>{NEWLINE}){ADORNMENT}[ \t]*(?![^\r\n])")
_REFERENCE_PATTERN = re.compile(r"(?<![\w`])`([^`<>]{1,200})`_(?!_)|<([^`<>]{1,200})_>`|(?<![\w.-])([\w.-]+)_(?!\w)")
_TARGET_PATTERN = re.compile(r"\.\. _`?([^`:\r\n]+)`?:")
_ROLE_PATTERN = re.compile(rf"(?<![\w:]){ROLE}(?=`)")


@dataclass(frozen=True)
class _Parse:
    """A paragraph as docutils reads it: its `blocks` and errors, and the counts of its inline nodes."""

    blocks: list[str]
    atom_counts: Counter[str]
    pair_counts: Counter[str]


@cache
def _get_settings() -> Any:
    from docutils.frontend import get_default_settings
    from docutils.parsers.rst import Parser

    settings = get_default_settings(Parser)
    settings.report_level = 5  # messages are read from the tree, not printed
    settings.halt_level = 5
    settings.file_insertion_enabled = False
    settings.raw_enabled = False
    return settings


def _parse_paragraph(text: str) -> _Parse:
    from docutils import nodes
    from docutils.parsers.rst import Parser
    from docutils.utils import new_document

    document = new_document("", _get_settings())
    # Docutils knows no role of Sphinx, and a paragraph's "::" has no literal block here.
    Parser().parse(_ROLE_PATTERN.sub(":literal:", " ".join(text.split())), document)
    parse = _Parse([], Counter(), Counter())
    for node in document.findall(nodes.Element):
        if node.tagname in ("emphasis", "strong"):
            parse.pair_counts[node.tagname] += 1
        elif isinstance(node, nodes.Inline) and node.tagname != "problematic":
            parse.atom_counts[node.tagname] += node.tagname != "target"
        else:
            parse.blocks.append(node.tagname)
    return parse


def _normalize_name(name: str) -> str:
    return " ".join(name.lower().split())


def _find_implicit_references(source: str) -> set[str]:
    """Return the names that `source` refers to without a target directive, so a title or a link defines them."""
    references = {_normalize_name("".join(groups)) for groups in _REFERENCE_PATTERN.findall(source)}
    return references - set(map(_normalize_name, _TARGET_PATTERN.findall(source)))


def _get_display_width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


class RestructuredTextWriter(ScannedWriter):
    """Writes into a reStructuredText source."""

    suffix_regex = LITERAL_BLOCK_MARKER
    opening_gap_pattern = re.compile(r"(?<![\s\-:/'\"<(\[{、。（「])(?![\s\\])")
    closing_gap_pattern = re.compile(r"(?<![\s:])(?![\s\-.,:;!?\\/'\")\]}>、。）」：？！])|(?<=[\w/])(?<!_)(?=[^\0-~])")
    separator = "\\ "  # an escaped space is not rendered

    def escape_word(self, word: str) -> str:
        """Return `word` with a backslash before each character that could be inline markup."""
        return _SPECIAL_PATTERN.sub(r"\\\g<0>", word)

    def create_code(self, code: str) -> str:
        """Return `code` as an inline literal."""
        return f"``{code}``"

    def is_title(self, sentence: SourceSentence) -> bool:
        """Return whether the line of `sentence` has an underline."""
        return bool(self._match_underline(sentence.offsets[0]))

    def format_unchanged_pair(self, sentence: SourceSentence, pair: Markup) -> Markup:
        """Return `pair` of `sentence` in its source spelling, since its text still names its target."""
        return super().format_pair(sentence, pair)

    def format_pair(self, sentence: SourceSentence, pair: Markup) -> Markup:
        """Return `pair` of `sentence`. A named reference becomes an anonymous one that embeds its target."""
        name = " ".join(pair.content.split())
        if pair.closer == "`_":
            pair = replace(pair, closer=f" <{name}_>`__")
        elif pair.closer.endswith(">`_"):
            is_referenced = _normalize_name(name) in self.get_reference_names(_find_implicit_references)
            pair = replace(pair, closer=pair.closer + "_" + (f"\\ （{pair.get_spelling()}）" if is_referenced else ""))
        return super().format_pair(sentence, pair)

    def create_replacement_edits(self, sentence: SourceSentence, text: str) -> list[Edit]:
        """Return the edit that replaces `sentence` with `text`, which keeps the first colon of a final `::`."""
        _, end = sentence.get_replaced_span()
        if self.source.startswith("::", end - 1):
            text = text.rstrip(":：。 \\") + ":"
        return super().create_replacement_edits(sentence, text)

    def create_edits(self, offset: int, text: str) -> list[Edit]:
        """Return the edits that insert `text` at `offset`, and that keep a title valid."""
        return self._add_title_edits(super().create_edits(offset, text))

    def rewrite_paragraph(self, rewrites: Sequence[SentenceRewrite], *, bilingual: bool) -> ParagraphRewrite:
        """Return the edits for `rewrites`, with those that keep a title valid. `bilingual` keeps the English."""
        result = super().rewrite_paragraph(rewrites, bilingual=bilingual)
        return result if bilingual or not result.edits else replace(result, edits=self._add_title_edits(result.edits))

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether `edits`, apart from a title's adornments and target, keep the structure of their lines."""
        return super().preserves_structure([edit for edit in edits if edit.length or edit.text.startswith(" ")])

    def preserves_markup(self, before: ScannedRegion, after: ScannedRegion) -> bool:
        """Return whether docutils reads the same blocks in `before` and `after`, no fewer atoms and no new emphasis."""
        for old_paragraph, new_paragraph in zip(before.paragraphs, after.paragraphs, strict=True):
            old = _parse_paragraph(old_paragraph.text)
            new = _parse_paragraph(new_paragraph.text)
            if old.blocks != new.blocks or old.atom_counts - new.atom_counts or new.pair_counts - old.pair_counts:
                return False
        return True

    def _match_underline(self, offset: int) -> re.Match[str] | None:
        return _UNDERLINE_PATTERN.match(self.source, find_line_end(self.source, offset))

    def _add_title_edits(self, edits: list[Edit]) -> list[Edit]:
        """Return `edits`, and if they change a title, longer adornments and a target with its English name."""
        offset = edits[0].offset
        underline = self._match_underline(offset)
        if not underline:
            return edits
        start = find_line_start(self.source, offset) or int(self.source.startswith("\ufeff"))
        old_title = self.source[start : underline.start()].strip()
        title = apply_edits(self.source, start, underline.start(), edits).rstrip()
        extension = underline["character"] * (_get_display_width(title) - len(underline["adornment"]))
        leading_edits = []
        for line_above in list(iterate_lines_upward(self.source, offset))[1:2]:
            if line_above.text.rstrip() == underline["adornment"]:
                start = find_line_end(self.source, line_above.start) - len(line_above.text)
                leading_edits.append(Edit(start + len(underline["adornment"]), extension))
        if title.strip() != old_title and _normalize_name(old_title) in self.get_reference_names(
            _find_implicit_references
        ):
            leading_edits.insert(0, Edit(start, f".. _`{old_title}`:" + underline["newline"] * 2))
        return [edit for edit in (*leading_edits, *edits, Edit(underline.end("adornment"), extension)) if edit.text]
