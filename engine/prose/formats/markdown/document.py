"""Finds the prose in Markdown, with the syntax of GFM, MkDocs, Docusaurus, Hugo and MDX.

Comments in fenced code and values in front matter are hover-only.
"""

import re
from itertools import pairwise

from seqassist.engine.prose.formats.embedded_code import EmbeddedCode, FormatFactory, create_embedded_code
from seqassist.engine.prose.formats.markdown.blocks import MODULE_STATEMENT_PATTERN, Block, BlockKind, BlockList
from seqassist.engine.prose.formats.markdown.html_blocks import find_html_run
from seqassist.engine.prose.formats.markdown.links import LinkTargets
from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.positions.block_index import BlockIndex
from seqassist.engine.prose.positions.classification_cache import PROBE_CHARACTER, ProseClassificationCache
from seqassist.engine.prose.positions.lines import (
    BULLET,
    MAX_LOOKBACK_CHARACTERS,
    NEWLINE,
    find_line_end,
    find_line_start,
    find_match_end,
    iterate_lines_upward,
)
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts, read_mapped_text
from seqassist.engine.prose.segmentation import inline_markup

_CONTAINERS = rf"(?:[ \t>]|{BULLET})*+"
_CODE_TEMPLATE_TAGS = "highlight|code|codeblock|mermaid|katex|math|comment"
BLOCK_HINT = r"```|~~~|\$\$|<pre|<script|<style|<code|<textarea|\\begin|\\\[|\{%|\{\{<|<[A-Z]|export "
BLOCK_OPENER = (
    rf"(?P<containers>{_CONTAINERS})(?:(?P<fence>```++(?!.*`)|~~~+)"
    r"|<(?P<element>pre|script|style|textarea|code(?=[^<>]*>\s*$))\b"
    rf"|\{{(?:%-?|\{{[<%]) *(?P<template>{_CODE_TEMPLATE_TAGS})\b(?!.*/[>%]\}}\}})"
    r"|(?P<component><[A-Z][\w.]*+)(?:[ \t]+[\w-]+=(?:=>|[^>])*+|[ \t]*)$"  # a start tag that continues below
    r"|(?P<shortcode>\{\{[<%])(?!.*[>%]\}\})|(?P<export>(?<![^\r\n\ufeff])export (?:const|default|function) .*[{(\[])$"
    r"|\\begin\{(?P<environment>[A-Za-z]+\*?)\}|\\\[\s*$|\$\$(?!.*\$\$))"
)
_FENCE_LANGUAGE_REGEX = rf"\ufeff?({_CONTAINERS})(?:```+|~~~+|\{{[{{%<-]+ *highlight)[ {{.]*([\w+#-]+)"
_INDENTED_PATTERN = re.compile(rf"\ufeff?(?:[ >]|{BULLET})*?(?:    |\t)")
_TITLE_REGEX = (  # of an admonition, callout or tab
    r"""[ \t>]*(?:(?:!!!|\?\?\?|===)[^"]*"(.+)"\s*$|:{3,} ?\w+\[(.+)\]|:{3,}[a-z]+ +([^\s{].*)|/{3,} \w+ \| (.+)"""
    r"|\[![\w|-]+\][-+]? +(\S.*))"
)
_DEFINITION_MARKER_REGEX = r"[ \t>]*: {1,3}(?=\S)"
_TABLE_ROWS_REGEX = r"(?:(?=(?:`[^`\n]*+`|[^`\n])*? \| )[^\n]++\n?){2,}+"  # without a header
_LINK_DEFINITION_REGEX = (  # which may directly follow a footnote
    r"""[ \t>]*\[(?!\^)[^][\r\n]+\]:[ \t]+\S+(?:[ \t]+["'(][^\r\n]*)?[ \t]*(?![^\r\n])"""
)
_BLANK_LINE_REGEX = rf"{NEWLINE}[ \t]*(?=[\r\n])"
_FRONT_MATTER_PATTERN = re.compile(  # unclosed front matter extends to the first blank line
    rf"\ufeff?(---|\+\+\+)[ \t]*(?={NEWLINE}[^\r\n])(?:(?s:.*?)[\r\n](?:\1|\.\.\.)|(?:{NEWLINE}[^\r\n]+)+)"
)
_FIELD = r"[A-Za-z][\w-]*+(?: [\w-]++){0,2}:(?!\S)[^\r\n]*+"
_CONTINUATION_LINE = r"[ \t]++[^\r\n]++"
_HEADER_BLOCK_PATTERN = re.compile(  # of Pelican and MultiMarkdown
    rf"\ufeff?{_FIELD}(?:{NEWLINE}(?:{_FIELD}|{_CONTINUATION_LINE}))*+"
)
_TITLE_BLOCK_PATTERN = re.compile(  # of Pandoc
    rf"\ufeff?%(?!\S)[^\r\n]*+(?:{NEWLINE}(?:%[^\r\n]*+|{_CONTINUATION_LINE}))*+"
)
_METADATA_KEYS = frozenset("date modified author authors tags keywords category template layout lang css".split())
_PROPERTY_LINE_REGEX = rf"{_CONTAINERS}[\w.-]++::[ \t]+\S"  # of Logseq and Dataview
_NOTE_RULES = (
    r"(?P<token>\[[\w -]++:: [^][\0]*+\]|\([\w -]++:: [^()\0]*+\))",  # an inline field of Dataview
    r"(?<!\S)(?P<token>#(?=[\d/-]*+[^\W\d])[\w/-]++)",  # a tag, which has a character that is not a digit
    r"(?P<token>\{(?![#.:]| [#.])(?:[^{}\0]|\{[^{}\0]*+\})++\})",  # an expression, and not an attribute list
)
_NOTE_RULES_INDEX = inline_markup.MARKDOWN_RULES.index(inline_markup.BARE_URL) + 1


class Markdown(PlainText):
    """A Markdown document. A fence index classifies most offsets, and markdown-it parses only one block at a time."""

    inline_rules: tuple[str, ...] = (
        *inline_markup.MARKDOWN_RULES[:_NOTE_RULES_INDEX],
        *_NOTE_RULES,
        *inline_markup.MARKDOWN_RULES[_NOTE_RULES_INDEX:],
    )
    has_indented_code = True
    may_be_plain_text = False
    _block_index: BlockIndex

    def __init__(self, create_format: FormatFactory) -> None:
        """Read fenced code and front matter in the format that `create_format` returns for their language."""
        self._create_format = create_format
        self._block_index = BlockIndex(BLOCK_HINT, BLOCK_OPENER, get_closer_regex)
        self._indented_line_cache = ProseClassificationCache(self._probe_is_prose)
        self._document_blocks: BlockList | None = None
        self._link_targets: LinkTargets | None = None

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        super().invalidate_from_offset(offset)
        self._indented_line_cache.invalidate_from_offset(offset)
        self._document_blocks = None
        self._link_targets = None

    def load_document(self, source: str) -> None:
        """Parse all blocks of `source` once, so that a long table or list is not parsed for each of its items."""
        self._document_blocks = self._parse_blocks(source, self._find_metadata_end(source), len(source))

    def is_prose(self, source: str, offset: int) -> bool:
        """Return whether `offset` of `source` is outside front matter, code blocks, display math and MDX imports."""
        line_start = find_line_start(source, offset)
        if self._is_in_fence_or_front_matter(source, offset) or MODULE_STATEMENT_PATTERN.match(
            source, line_start, offset
        ):
            return False
        may_be_code = _INDENTED_PATTERN.match(source, line_start, offset)
        return not may_be_code or self._indented_line_cache.is_prose(source, offset)

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether the hoverable character `source[offset]` is outside fenced code and front matter."""
        return not self._is_in_fence_or_front_matter(source, offset)

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph at `offset` of `source`, which in fenced code is a comment, or None."""
        if embedded_code := self._find_embedded_code(source, offset):
            return embedded_code.find_paragraph_at(offset)
        return super().find_paragraph_at(source, offset)

    def get_inline_rules(self, source: str, offset: int) -> tuple[str, ...]:
        """Return the inline rules at `offset` of `source`, with a rule for the shortcut links that it defines."""
        if embedded_code := self._find_embedded_code(source, offset):
            return embedded_code.get_inline_rules(offset)
        has_bracket = source.find("[", max(offset - self.context_radius, 0), offset + self.context_radius) >= 0
        if not (has_bracket or self._document_blocks):  # finding the definitions scans the whole source
            return self.inline_rules
        index = self.inline_rules.index(inline_markup.BRACKETED_CODE)
        return (*self.inline_rules[:index], *self.get_link_targets(source).shortcut_rules, *self.inline_rules[index:])

    def get_link_targets(self, source: str) -> LinkTargets:
        """Return the link definitions and heading anchors of `source`."""
        if self._link_targets is None:
            self._link_targets = LinkTargets(source)
        return self._link_targets

    def get_document_blocks(self, source: str) -> BlockList:
        """Return the blocks of the whole of `source`."""
        if self._document_blocks is None:
            self.load_document(source)
        assert self._document_blocks
        return self._document_blocks

    def find_block(self, source: str, offset: int) -> Block | None:
        """Return the leaf block at `offset` of `source`, or None."""
        if self._document_blocks:
            return self._document_blocks.find_block(offset)
        blank_line = re.compile(_BLANK_LINE_REGEX).search(source, offset, offset + self.context_radius)
        end = blank_line.end() if blank_line else offset + self.context_radius
        return self._parse_blocks(source, self.find_block_start(source, offset), end).find_block(offset)

    def get_context_lines(self, source: str, offset: int) -> list[MappedText]:
        """Return the lines of the paragraph, heading, title, HTML text or table cell at `offset` of `source`."""
        block = None if self._is_in_fence_or_front_matter(source, offset) else self.find_block(source, offset)
        if block is None or self._is_code_block(source, block, offset):
            return []
        # An HTML block is read from its start, which may open a comment.
        lookback = MAX_LOOKBACK_CHARACTERS if block.kind == BlockKind.HTML else 0
        start = max(block.start, find_line_start(source, max(offset - self.context_radius - lookback, 0)))
        text = read_mapped_text(source, start, min(block.end, offset + self.context_radius))
        match block.kind:
            case BlockKind.TABLE_ROW:
                return _find_cell(text.split_lines(), offset)
            case BlockKind.PARAGRAPH if re.fullmatch(_TABLE_ROWS_REGEX, text.text):
                return _find_cell(text.split_lines(), offset)
            case BlockKind.HTML:
                lines = find_html_run(text, offset)
            case BlockKind.MARKER:
                title = re.match(_TITLE_REGEX, text.text)
                return [text[slice(*title.span(title.lastindex or 0))]] if title else []
            case _:
                lines = text[find_match_end(re.compile(_DEFINITION_MARKER_REGEX), text.text) :].split_lines()
        return [line[:0] if line.text and self._is_code_line(source, line.offsets[0]) else line for line in lines]

    def find_block_start(self, source: str, offset: int) -> int:
        """Return the nearest line start at or before `offset` from which `source` parses as it does from offset 0."""
        front_matter_end = self._find_metadata_end(source)
        start = find_line_start(source, offset)
        for line, line_above in pairwise(iterate_lines_upward(source, offset)):
            is_top_level = line.text[:1].strip() and (not line_above.text.strip() or re.match(BULLET, line.text))
            if line_above.start < front_matter_end:
                return line.start
            if is_top_level and not self._block_index.contains_offset(source, line.start):
                return line.start
            start = line_above.start
        return start

    def _is_code_block(self, source: str, block: Block, offset: int) -> bool:
        """Return whether `block` of `source` is code at `offset`."""
        first_line = source[block.start : find_line_end(source, block.start)]
        is_code = block.kind in (BlockKind.FENCE, BlockKind.INDENTED_CODE)
        return is_code or bool(MODULE_STATEMENT_PATTERN.match(first_line))

    def _is_code_line(self, source: str, offset: int) -> bool:
        """Return whether the line at `offset` of `source`, which markdown-it reads as text, is not prose."""
        is_data = re.compile(f"{_LINK_DEFINITION_REGEX}|{_PROPERTY_LINE_REGEX}").match(source, offset)
        return bool(is_data) or self._block_index.contains_offset(source, offset)

    def _find_metadata_end(self, source: str) -> int:
        """Return the end offset of the front matter or unfenced metadata of `source`, or 0 if it has neither."""
        return find_front_matter_end(source) or _find_unfenced_metadata_end(
            source, requires_slug=self.may_be_plain_text
        )

    def _parse_blocks(self, source: str, start: int, end: int) -> BlockList:
        return BlockList(source, start, end, has_indented_code=self.has_indented_code)

    def _is_in_fence_or_front_matter(self, source: str, offset: int) -> bool:
        is_in_front_matter = offset <= MAX_LOOKBACK_CHARACTERS and 0 < self._find_metadata_end(source) >= offset
        return is_in_front_matter or self._block_index.contains_offset(source, offset)

    def _probe_is_prose(self, source: str, offset: int) -> bool:
        text = source[self.find_block_start(source, offset) : offset] + PROBE_CHARACTER
        block = self._parse_blocks(text, 0, len(text)).find_block(len(text) - 1)
        return block is None or block.kind != BlockKind.INDENTED_CODE

    def _find_embedded_code(self, source: str, offset: int) -> EmbeddedCode | None:
        """Return the front matter, or the fenced code in a known language, around `offset` of `source`."""
        if not self._is_in_fence_or_front_matter(source, offset):
            return None
        if offset <= (metadata_end := self._find_metadata_end(source)):
            metadata_start = find_line_end(source, 0) if find_front_matter_end(source) else 0
            code = read_mapped_text(source, metadata_start, metadata_end)
            return create_embedded_code(
                code, "toml" if source.startswith(("+", "\ufeff+")) else "yaml", self._create_format
            )
        block_start, block_end = self._block_index.find_block_span(source, offset, self.context_radius)
        fence = re.compile(_FENCE_LANGUAGE_REGEX).match(source, block_start, find_line_end(source, block_start))
        if not fence:
            return None
        start = max(
            find_line_end(source, block_start), find_line_start(source, max(offset - MAX_LOOKBACK_CHARACTERS, 0))
        )
        margin_pattern = re.compile(rf"[ \t{'>' * ('>' in fence[1])}]{{0,{len(fence[1])}}}")
        lines = read_mapped_text(source, start, block_end).split_lines()
        code = join_mapped_texts([line[find_match_end(margin_pattern, line.text) :] for line in lines])
        return create_embedded_code(code[code.text.startswith("\n") :], fence[2], self._create_format)


class Mdx(Markdown):
    """An MDX document, in which indentation does not make code and braces hold expressions."""

    inline_rules = inline_markup.MDX_RULES
    has_indented_code = False


def _find_cell(rows: list[MappedText], offset: int) -> list[MappedText]:
    from seqassist.engine.prose.segmentation.paragraphs import split_table_cells  # `is_prose` does not need it

    return [cell for row in rows for cell in split_table_cells(row) if cell.find_index(offset) is not None]


def find_front_matter_end(source: str) -> int:
    """Return the end offset of the YAML or TOML front matter of `source`, or 0 if it has none."""
    return find_match_end(_FRONT_MATTER_PATTERN, source, 0, MAX_LOOKBACK_CHARACTERS)


def _find_unfenced_metadata_end(source: str, *, requires_slug: bool) -> int:
    """Return the end offset of the title block or metadata headers that start `source`, or 0 if it has none.

    With `requires_slug`, only headers that include `Slug:` are metadata.
    """
    end = find_match_end(_HEADER_BLOCK_PATTERN, source, 0, MAX_LOOKBACK_CHARACTERS)
    keys = set(re.findall(r"(?<![^\r\n\ufeff])(\w[\w -]*):", source[:end].lower()))
    if requires_slug:
        return end if "slug" in keys else 0
    # Prose may start with a label such as "Note:", and mail has a "Date:" too.
    if keys & {"title", "slug"} or (len(keys) > 1 and keys & _METADATA_KEYS and "subject" not in keys):
        return end
    return find_match_end(_TITLE_BLOCK_PATTERN, source, 0, MAX_LOOKBACK_CHARACTERS)


def get_closer_regex(opening: re.Match[str]) -> str:
    """Return the regular expression that closes the block that `opening`, a match of BLOCK_OPENER, starts."""
    containers = opening["containers"]
    fence = opening["fence"]
    if element := opening["element"]:
        return f"</{element}>"
    if template := opening["template"]:
        return rf"\{{[{{%<-]+ *(?:end|/ *){template}\b"
    if opening["shortcode"]:
        return rf"[>%]\}}\}}|{NEWLINE}[ \t]*(?![^\r\n])"
    if opening["export"]:
        return rf"{NEWLINE}[]}})]|(?={NEWLINE}\S)"
    if opening["component"]:
        return rf"(?:(?<!=)>|{NEWLINE})[ \t]*(?![^\r\n])"
    if not fence:
        closer = re.escape(rf"\end{{{opening['environment']}}}") if opening["environment"] else r"\$\$|\\\]"
        return rf"{closer}|{NEWLINE}[ \t]*(?![^\r\n])"
    width = len(containers.expandtabs(4))
    margin = "[ \t>]" if ">" in containers else "[ \t]" if width else " "
    closer = rf"[\r\n]{margin}{{0,{width + 3}}}{fence}+[ \t]*(?![^\r\n])"
    if ">" in containers:
        return rf"{closer}|(?={NEWLINE}(?![ \t]*>))"
    if containers.strip() or width >= 4:
        return rf"{closer}|(?={NEWLINE}\S)"
    return closer
