"""Writes into Markdown, and verifies each edited block with markdown-it."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from seqassist.engine.prose.formats.markdown.blocks import Block, BlockKind, expand_extensions
from seqassist.engine.prose.formats.markdown.document import Markdown
from seqassist.engine.prose.formats.markdown.links import normalize_label
from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.insertion.placement import AlignedTranslation
from seqassist.engine.prose.insertion.rendering import RenderedTranslation
from seqassist.engine.prose.insertion.writer import BLOCK_END, ParagraphRewrite, SentenceRewrite, Writer
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.positions.lines import find_line_end, find_line_start
from seqassist.engine.prose.segmentation.inline_markup import BLOCK_ID, HEADING_SUFFIX, Markup, MarkupKind
from seqassist.engine.text.spans import shift_spans

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")  # keeps escapes apart
_SPECIAL_PATTERN = re.compile(r"[\\`*\[\]~|${}]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|(?<!\S)#")
_DECODED_PATTERN = re.compile(r"\\(?=[!-/:-@\[-`{-~]|$)|&(?=#?\w+;)")  # would change the text, but not the structure
_BLOCK_OPENER_PATTERN = re.compile(r"\d+(?=[.)](?:\s|$))|(?=>|[-+](?:\s|$)|([-=:!?/])\1\1|:\s)")
_TAG_PATTERN = re.compile(r"<!--|-->|</?[A-Za-z][^<>]*>")
_EXTENSION_SYNTAX_PATTERN = re.compile(r"(?<!\\)(?:[{}$]|\[\[|\[\^|<(?=[A-Za-z/!?]))")  # that markdown-it reads as text
_UNPAIRED_DELIMITER_PATTERN = re.compile(r"\*|~~|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_CELL_DELIMITER_PATTERN = re.compile(r"\\.|(\|)")
_MARGIN_PATTERN = re.compile(r"(?<![^\r\n])[ \t>\ufeff]+")
_HEADING_MARKER_PATTERN = re.compile(r"\ufeff?(?:[ \t>]|[-+*] |\d+[.)] )*+(?:#+[ \t]+)?")
_GRID_BORDER_PATTERN = re.compile(r"[ \t>]*(?:\+[-=:]{2,})+\+[ \t]*[\r\n]+[ \t>]*\|")
_EMPHASIS_CHARACTERS = "*~_"


@dataclass
class _Structure:
    """The parse of a block: its block tokens, and the count of each inline token other than text and emphasis."""

    block_tokens: list[str]
    inline_counts: Counter[str]
    emphasis_count: int  # lost emphasis is dropped, so it may fall
    syntax_counts: Counter[str]  # of syntax characters that remain in the text, which may fall too


class MarkdownWriter(Writer):
    """Writes into `source`, which `markdown` reads."""

    suffix_regex = rf"(?:{HEADING_SUFFIX}|{BLOCK_ID}|{BLOCK_END}|\s*(?<!\\)\\)+$"

    def __init__(self, source: str, markdown: Markdown) -> None:
        super().__init__(source, markdown.inline_rules)
        self._markdown = markdown
        self._escapes_all_syntax = True
        self._checks_delimiters = True
        self._blocks_by_offset: dict[int, Block] = {}

    def is_directive(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` is the title of an admonition or tab, which has no room for both languages."""
        return self._get_block(sentence.offsets[0]).kind == BlockKind.MARKER

    def is_replaceable(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` has words outside the descriptions of badges, which are images in links."""
        badges = [
            markup for markup in sentence.markup if markup.opener == "![" and self.source.endswith("[", 0, markup.start)
        ]
        return any(
            character.isalpha() and not any(badge.start <= offset < badge.end for badge in badges)
            for character, offset in zip(sentence.text, sentence.offsets, strict=True)
        )

    def is_title(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` ends a heading, the title of an admonition or a subject."""
        is_heading = self._get_block(sentence.offsets[0]).kind in (BlockKind.HEADING, BlockKind.MARKER)
        return super().is_title(sentence) or (is_heading and self.ends_line(sentence))

    def escape_text(self, sentence: SourceSentence, text: str) -> str:
        """Return `text`, a part of the translation of `sentence`, with Markdown and HTML syntax escaped."""
        kind = self._get_block(sentence.offsets[0]).kind
        if not self._escapes_all_syntax:
            text = _DECODED_PATTERN.sub(lambda match: "&amp;" if match[0] == "&" else "\\\\", text)
        elif kind == BlockKind.HTML:
            text = html.escape(text, quote=False).replace("{", "&#123;").replace("}", "&#125;")
        else:
            text = html.escape(_SPECIAL_PATTERN.sub(r"\\\g<0>", text), quote=False)
        return text.replace('"', "&quot;") if kind == BlockKind.MARKER else text

    def format_code(self, sentence: SourceSentence, span: re.Match[str], original: str | None) -> str:
        """Return `original` if it is code or math, or else `span`. In an HTML block, return `span` escaped."""
        if self._get_block(sentence.offsets[0]).kind == BlockKind.HTML:
            return html.escape(html.unescape(span[0]), quote=False)
        return original if original and original.startswith(("`", "$")) else span[0]

    def format_atom(self, sentence: SourceSentence, span: re.Match[str], spelling: str) -> str:
        """Return `spelling`, since replacement keeps the one copy of the code `span` of `sentence` as it is."""
        return spelling

    def needs_spaces(self, spelling: str) -> bool:
        """Return whether the atom `spelling` is a URL, a tag, math or an emoji code, which Japanese must not touch."""
        is_url = super().needs_spaces(spelling) or spelling.startswith("www.")
        is_tag = spelling.startswith("#")
        return is_url or is_tag or (len(spelling) > 2 and spelling[0] == spelling[-1] in "$:_")

    def format_pair(self, sentence: SourceSentence, pair: Markup) -> Markup:
        """Return `pair` with asterisks for underscores, and with its label if its English text is the label."""
        if pair.closer in ("]", "][]") and self._is_defined(pair.content):
            return replace(pair, closer=f"][{pair.content}]")
        return self.format_unchanged_pair(sentence, pair)

    def format_unchanged_pair(self, sentence: SourceSentence, pair: Markup) -> Markup:
        """Return `pair` with asterisks for underscores, which are not emphasis between Japanese letters."""
        if pair.opener.strip("_"):
            return pair
        return replace(pair, opener="*" * len(pair.opener), closer="*" * len(pair.closer))

    def get_separator(self, left: str, right: str) -> str:
        """Return a space if the delimiters between `left` and `right` would merge, or would not flank their text."""
        outer = left[-1] + right[0]
        inner = left.rstrip(_EMPHASIS_CHARACTERS)[-1:] + right.lstrip(_EMPHASIS_CHARACTERS)[:1]
        if outer in ("![", "\\[", "**", "~~", "](") or (outer == "][" and not right.startswith("[^")):
            return " "
        if re.fullmatch(r"[^\W_]_|_[^\W_]", outer):
            return " "
        # A delimiter that has punctuation inside needs punctuation or a space outside.
        closes = re.fullmatch(r"[*~][^\W_]", outer) and not inner[:1].isalnum()
        opens = re.fullmatch(r"[^\W_][*~]", outer) and not inner[-1:].isalnum()
        return " " if closes or opens else ""

    def render_translation(self, sentence: SourceSentence, translation: AlignedTranslation) -> RenderedTranslation:
        """Return `translation` as source text. A leading tag that would open an HTML block is in corner brackets."""
        rendered = super().render_translation(sentence, translation)
        tag = _TAG_PATTERN.match(rendered.text)
        if not (
            tag and self._starts_paragraph_line(sentence) and _PARSER.parse(f"{tag[0]}text")[0].type == "html_block"
        ):
            return rendered
        tag_length = sum(start < tag.end() for start, _ in rendered.spans)
        spans = [*shift_spans(rendered.spans[:tag_length], 1), *shift_spans(rendered.spans[tag_length:], 2)]
        return RenderedTranslation(f"「{tag[0]}」{rendered.text[tag.end() :]}", spans)

    def create_replacement_edits(self, sentence: SourceSentence, text: str) -> list[Edit]:
        """Return the edits that replace `sentence` with `text`, escaped so that it does not open a block."""
        text = text.lstrip()
        if self._starts_paragraph_line(sentence) and (opener := _BLOCK_OPENER_PATTERN.match(text)):
            text = f"{opener[0]}\\{text[opener.end() :]}"
        return super().create_replacement_edits(sentence, text)

    def rewrite_paragraph(self, rewrites: Sequence[SentenceRewrite], *, bilingual: bool) -> ParagraphRewrite:
        """Return the edits for `rewrites`, with escapes only if they are needed, and with a heading's anchors."""
        has_pairs = any(markup.kind == MarkupKind.PAIR for rewrite in rewrites for markup in rewrite.sentence.markup)
        self._checks_delimiters = has_pairs or not self._markdown.may_be_plain_text  # plain text has no escapes
        self._escapes_all_syntax = False
        result = super().rewrite_paragraph(rewrites, bilingual=bilingual)
        if result.unsafe_sentences:
            self._escapes_all_syntax = True
            result = super().rewrite_paragraph(rewrites, bilingual=bilingual)
        self._escapes_all_syntax = True
        block = self._get_block(rewrites[0].sentence.offsets[0])
        if result.edits and block.kind == BlockKind.HEADING:
            return replace(result, edits=self._create_anchor_edits(block) + result.edits)
        return result

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether the parse of each block after `edits` differs only by text, and by inserted inline code."""
        edits_by_block: dict[Block, list[Edit]] = defaultdict(list)
        for edit in edits:
            edits_by_block[self._get_block(edit.offset if edit.length else edit.offset - 1)].append(edit)
        return all(self._preserves_block(block, block_edits) for block, block_edits in edits_by_block.items())

    def _starts_paragraph_line(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` is the first text on a line of a paragraph or heading."""
        start, _ = sentence.get_replaced_span()
        is_in_paragraph = self._get_block(start).kind in (BlockKind.PARAGRAPH, BlockKind.HEADING)
        return is_in_paragraph and not re.search("[A-Za-z]", self.source[find_line_start(self.source, start) : start])

    def _preserves_block(self, block: Block, edits: Sequence[Edit]) -> bool:
        if not self._markdown.may_be_plain_text and _GRID_BORDER_PATTERN.match(self.source, block.start):
            return False  # the cells of a grid table have fixed widths
        end = edits[-1].offset + edits[-1].length
        # A block may be of any length, so the parse covers only the lines near the edits.
        radius = 0 if block.kind == BlockKind.HTML else self._markdown.context_radius
        start = max(block.start, find_line_start(self.source, max(edits[0].offset - radius, 0)))
        end = max(end, min(block.end, find_line_end(self.source, min(end + radius, len(self.source)))))
        expected = self._parse_structure(self.source[start:end], block.kind)
        for edit in edits:
            if not edit.length:
                inserted = self._parse_structure(f"text{edit.text}", block.kind)
                expected.inline_counts += {key: count for key, count in inserted.inline_counts.items() if key[0] == "`"}
                if self._escapes_all_syntax:  # what remains is in code or math
                    expected.syntax_counts += inserted.syntax_counts
        actual = self._parse_structure(apply_edits(self.source, start, end, edits), block.kind)
        adds_delimiters = (
            actual.emphasis_count > expected.emphasis_count or actual.syntax_counts - expected.syntax_counts
        )
        return (
            actual.block_tokens == expected.block_tokens
            and actual.inline_counts == expected.inline_counts
            and not (self._checks_delimiters and adds_delimiters)
        )

    def _parse_structure(self, text: str, kind: BlockKind) -> _Structure:
        """Return the structure of `text`, the lines of a block of `kind`, read outside its containers."""
        structure = _Structure([], Counter(), 0, Counter(_EXTENSION_SYNTAX_PATTERN.findall(text)))
        if kind == BlockKind.HTML:
            structure.inline_counts.update(_TAG_PATTERN.findall(text))
            return structure
        if kind == BlockKind.TABLE_ROW:
            structure.block_tokens += filter(None, _CELL_DELIMITER_PATTERN.findall(text))
        if kind == BlockKind.MARKER:
            structure.syntax_counts.update(re.findall(r"(?<!\\)[][]", text))
        quote_depths = (margin.count(">") for margin in _MARGIN_PATTERN.findall(text))
        structure.block_tokens += [">"] * max(quote_depths, default=0)
        references = {
            normalizeReference(label): {"href": normalize_label(label), "title": ""}
            for label in re.findall(r"\[([^][]+)\]", text)
            if self._is_defined(label)
        }
        for block in _PARSER.parse(expand_extensions(_MARGIN_PATTERN.sub("", text)), {"references": references}):
            structure.block_tokens.append(f"{block.type} {block.tag} {block.markup}")
            structure.inline_counts.update(_TAG_PATTERN.findall(block.content if block.type == "html_block" else ""))
            for token in block.children or ():
                if token.type == "code_inline":
                    structure.inline_counts[f"`{token.content}`"] += 1
                elif token.type in ("em_open", "strong_open", "s_open"):
                    structure.emphasis_count += 1
                elif token.type == "text":
                    structure.syntax_counts.update(_UNPAIRED_DELIMITER_PATTERN.findall(token.content))
                elif token.type in ("link_open", "image", "html_inline", "hardbreak"):
                    tag = " ".join(token.content.split()) if token.type == "html_inline" else ""
                    structure.inline_counts[f"{token.type} {token.attrs} {tag}"] += 1
        return structure

    def _create_anchor_edits(self, heading: Block) -> list[Edit]:
        """Return the edit that keeps the anchors that `heading` has in English, to which another file may link."""
        targets = self._markdown.get_link_targets(self.source)
        anchors = targets.get_anchors(heading, self._markdown.get_document_blocks(self.source).blocks)
        tags = "".join(
            f'<a id="{anchor}"></a>'
            for index, anchor in enumerate(anchors)
            if anchor in targets.fragments or (index == 0 and not self._markdown.may_be_plain_text)
        )
        marker = _HEADING_MARKER_PATTERN.match(self.source, heading.start)
        return [Edit(marker.end(), tags)] if tags and marker else []

    def _is_defined(self, label: str) -> bool:
        return normalize_label(label) in self._markdown.get_link_targets(self.source).labels

    def _get_block(self, offset: int) -> Block:
        if offset not in self._blocks_by_offset:
            line = Block(BlockKind.PARAGRAPH, find_line_start(self.source, offset), find_line_end(self.source, offset))
            known_blocks = (block for block in self._blocks_by_offset.values() if block.start <= offset < block.end)
            block = next(known_blocks, None) or self._markdown.find_block(self.source, offset)
            self._blocks_by_offset[offset] = block or line
        return self._blocks_by_offset[offset]
