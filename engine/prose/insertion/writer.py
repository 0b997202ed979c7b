"""Defines the format-dependent steps of writing a translation. The defaults apply to plain text and mail.

A writer serves two operations, and `preserves_structure` verifies the edits of both with a real parser.

Insertion (Insert Translation, and bilingual files) adds the Japanese after the English, with its inline code but no
other markup: `find_offset`, `escape_translation` and `create_edits`.

Replacement puts the Japanese in place of the sentence's own characters, on one line: `render_translation` restores
atoms and places pairs from the sentence's markup, and `create_replacement_edits` makes the edits. An `Edit` with a
nonzero `length` is a replacement, in which the sentence's markup may be reordered.

Both use `escape_text` and `format_code`. A format that needs spaces or other delimiters beside Japanese overrides
`format_pair` and `get_separator`. Whole-file translation calls `rewrite_paragraph`, which a format that writes
elsewhere, as PO fills `msgstr`, overrides.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from seqassist.engine.prose.insertion.edits import Edit
from seqassist.engine.prose.insertion.placement import AlignedTranslation
from seqassist.engine.prose.insertion.rendering import CODE_SPAN_PATTERN, RenderedTranslation, render_translation
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.positions.lines import find_line_end, find_line_start
from seqassist.engine.prose.positions.mapped_text import read_mapped_text
from seqassist.engine.prose.segmentation.inline_markup import BLOCK_TAGS, Markup, strip_markup
from seqassist.engine.text.unicode import get_sentence_separator

BLOCK_END = rf"\s*(?:</?(?:{BLOCK_TAGS})\b[^<>]*>|-->)"
_ENCODED_WORD_PATTERN = re.compile(r"=\?[\w-]+\?[BbQq]\?")  # of a mail header
_SENTENCE_GAP_PATTERN = re.compile(r"[ \t]+[*_~\[`]*")


@dataclass(frozen=True)
class SentenceRewrite:
    """A `sentence` of a document and its `translation`."""

    sentence: SourceSentence
    translation: AlignedTranslation


@dataclass(frozen=True)
class ParagraphRewrite:
    """The verified `edits` of a paragraph, in ascending order, and the sentences that stay in English."""

    edits: list[Edit]
    unsafe_sentences: list[SourceSentence]
    renderings: dict[int, RenderedTranslation] = field(default_factory=dict)  # by the offset of their edit


class Writer:
    """Writes into `source`, whose inline markup `inline_rules` describe."""

    suffix_regex: str | None = None  # markup after a sentence that must stay after its translation

    def __init__(self, source: str, inline_rules: tuple[str, ...]) -> None:
        self.source = source
        self.inline_rules = inline_rules

    def accepts_literal(self, start: int, end: int) -> bool:
        """Return whether the selection from `start` to `end`, which contains no prose, can take a translation."""
        return False

    def is_directive(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` is syntax of the format, which gets no translation."""
        return False

    def is_replaceable(self, sentence: SourceSentence) -> bool:
        """Return whether a translation may replace `sentence`."""
        return not self.is_directive(sentence)

    def is_title(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` ends a title, such as a mail subject, whose translation takes no full stop."""
        return self.get_line(sentence.offsets[0]).lstrip("\ufeff> ").startswith("Subject:") and self.ends_line(sentence)

    def ends_line(self, sentence: SourceSentence) -> bool:
        """Return whether no word follows `sentence` on its last line."""
        return not re.search(r"[^\W_]", self.source[sentence.end : find_line_end(self.source, sentence.end)])

    def find_offset(self, sentence: SourceSentence) -> int:
        """Return the offset at which the translation of `sentence` belongs."""
        if not self.suffix_regex:
            return sentence.end
        suffix = re.compile(self.suffix_regex).search(self.source, sentence.offsets[-1], sentence.end)
        return suffix.start() if suffix else sentence.end

    def escape_translation(self, sentence: SourceSentence, japanese: str) -> str:
        """Return `japanese`, the translation of `sentence`, as source text that adds no markup but inline code."""
        originals = self._find_code_markup(sentence)
        parts = []
        start = 0
        for span in CODE_SPAN_PATTERN.finditer(japanese):
            parts.append(self.escape_text(sentence, japanese[start : span.start()]))
            parts.append(self.format_code(sentence, span, originals.get(span[0])))
            start = span.end()
        return "".join(parts) + self.escape_text(sentence, japanese[start:])

    def escape_text(self, sentence: SourceSentence, text: str) -> str:
        """Return `text`, a part of the translation of `sentence` outside inline code, escaped."""
        return text

    def format_code(self, sentence: SourceSentence, span: re.Match[str], original: str | None) -> str:
        """Return the markup for the inline code `span`. `original` is its markup in `sentence`, if found."""
        return original or span[0]

    def create_edits(self, offset: int, text: str) -> list[Edit]:
        """Return the edits that insert the escaped `text` at `offset`."""
        return [Edit(offset, f" {text}")]

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether the source parses the same after `edits`, which are in ascending order."""
        return True

    def format_pair(self, sentence: SourceSentence, pair: Markup) -> Markup:
        """Return `pair`, which is inside `sentence`, with the `opener` and `closer` to write around Japanese."""
        return pair

    def format_unchanged_pair(self, sentence: SourceSentence, pair: Markup) -> Markup:
        """Return `pair` of `sentence` as `format_pair` does, for a text that is the same in the translation."""
        return self.format_pair(sentence, pair)

    def format_atom(self, sentence: SourceSentence, span: re.Match[str], spelling: str) -> str:
        """Return the markup for the inline code `span` in a replacement. `spelling` is its markup in `sentence`."""
        return self.format_code(sentence, span, spelling)

    def needs_spaces(self, spelling: str) -> bool:
        """Return whether the atom `spelling` must not touch Japanese, which would become a part of a bare URL."""
        return bool(re.match(r"\w+://", spelling))

    def get_separator(self, left: str, right: str) -> str:
        """Return what must separate `left` and `right`, two adjacent characters with the delimiters between them."""
        return ""

    def render_translation(self, sentence: SourceSentence, translation: AlignedTranslation) -> RenderedTranslation:
        """Return `translation` as the source text that replaces `sentence`, escaped and with its markup."""
        return render_translation(self, sentence, translation)

    def create_replacement_edits(self, sentence: SourceSentence, text: str) -> list[Edit]:
        """Return the edits that replace `sentence` with the rendered `text`."""
        start, end = sentence.get_replaced_span()
        return [Edit(start, text, end - start)]

    def rewrite_paragraph(self, rewrites: Sequence[SentenceRewrite], *, bilingual: bool) -> ParagraphRewrite:
        """Return the edits for `rewrites`, the translated sentences of one paragraph. `bilingual` keeps the English."""
        rewrites = [self._trim_translation(rewrite) for rewrite in rewrites]
        renderings = {
            rewrite.sentence.get_replaced_span()[0]: self.render_translation(rewrite.sentence, rewrite.translation)
            for rewrite in rewrites
            if not bilingual
        }
        accepted: list[SentenceRewrite] = []
        unsafe_sentences = []
        edits: list[Edit] = []
        pending = [list(rewrites)]
        while pending:  # bisects, so that one unsafe sentence costs few parses
            batch = pending.pop()
            if bilingual:
                candidate_edits = self._create_bilingual_edits(accepted + batch)
            else:
                candidate_edits = self._create_replacing_edits(accepted + batch, renderings)
            candidate_edits.sort(key=lambda edit: edit.offset)
            loses_text = any(
                not rewrite.translation.text.strip()
                or _ENCODED_WORD_PATTERN.search(rewrite.sentence.text)
                or (not bilingual and self._loses_text(rewrite.sentence))
                for rewrite in batch
            )
            if not loses_text and self.preserves_structure(candidate_edits):
                accepted += batch
                edits = candidate_edits
            elif len(batch) == 1:
                unsafe_sentences.append(batch[0].sentence)
            else:
                pending += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
        return ParagraphRewrite(edits, unsafe_sentences, renderings)

    def is_adjacent(self, previous: SourceSentence, sentence: SourceSentence) -> bool:
        """Return whether `sentence` follows `previous` on one line and in one cell."""
        return bool(_SENTENCE_GAP_PATTERN.fullmatch(self.source, self.find_offset(previous), sentence.offsets[0]))

    def escape_insertion(self, sentence: SourceSentence, japanese: str, offset: int) -> str:
        """Return `japanese`, the translation of `sentence`, escaped and on one line, for insertion at `offset`."""
        japanese = " ".join(japanese.split())
        return self.escape_translation(
            sentence, japanese.rstrip(":：") if self.source.startswith("::", offset) else japanese
        )

    def _trim_translation(self, rewrite: SentenceRewrite) -> SentenceRewrite:
        """Return `rewrite` without trailing whitespace, and without a final full stop if it is a title."""
        text = rewrite.translation.text.rstrip()
        if self.is_title(rewrite.sentence):
            text = text.removesuffix("。")
        links = [link for link in rewrite.translation.links if link.target[1] <= len(text)]
        return replace(rewrite, translation=AlignedTranslation(text, links))

    def _create_bilingual_edits(self, rewrites: Sequence[SentenceRewrite]) -> list[Edit]:
        edits = []
        text = ""
        for index, rewrite in enumerate(rewrites):
            offset = self.find_offset(rewrite.sentence)
            text += get_sentence_separator(text) if text else ""
            text += self.escape_insertion(rewrite.sentence, rewrite.translation.text, offset)
            if index + 1 == len(rewrites) or not self.is_adjacent(rewrite.sentence, rewrites[index + 1].sentence):
                edits += self.create_edits(offset, text)
                text = ""
        return edits

    def _create_replacing_edits(
        self, rewrites: Sequence[SentenceRewrite], renderings: dict[int, RenderedTranslation]
    ) -> list[Edit]:
        edits: list[Edit] = []
        for rewrite in rewrites:
            start, _ = rewrite.sentence.get_replaced_span()
            text = renderings[start].text
            if edits and not get_sentence_separator(edits[-1].text):
                previous = edits[-1]
                if self.source[previous.offset + previous.length : start] == " ":
                    edits[-1] = Edit(previous.offset, previous.text, previous.length + 1)
            edits += self.create_replacement_edits(rewrite.sentence, text)
        return edits

    def _loses_text(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` is interrupted by words outside its paragraph, such as a LaTeX comment."""
        start, end = sentence.get_replaced_span()
        kept_offsets = set(sentence.offsets)
        for markup in sentence.markup:
            kept_offsets.update(range(max(markup.start, start), min(markup.end, end)))
        dropped = "".join(" " if offset in kept_offsets else self.source[offset] for offset in range(start, end))
        return bool(re.search(r"\b(?!(?i:rem|dnl)\b)\w", dropped))  # these two are comment markers

    def get_line(self, offset: int) -> str:
        """Return the source line that contains `offset`, without its line ending."""
        return self.source[find_line_start(self.source, offset) : find_line_end(self.source, offset)]

    def _find_code_markup(self, sentence: SourceSentence) -> dict[str, str]:
        """Map each code span of `sentence` to its source, since backticks also represent math, roles and tags."""
        originals: dict[str, str] = {}
        if "`" not in sentence.text:
            return originals
        start = find_line_start(self.source, sentence.offsets[0])
        for rule in filter(lambda rule: "(?P<code>" in rule, self.inline_rules):
            for match in re.compile(rule).finditer(self.source, start, sentence.end):
                if match.end() > sentence.offsets[0] and not re.search(r"[\r\n]", match[0]):
                    originals.setdefault(
                        strip_markup(read_mapped_text(self.source, *match.span()), self.inline_rules).text, match[0]
                    )
        return originals
