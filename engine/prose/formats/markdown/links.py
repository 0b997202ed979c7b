"""Collects what the links of a Markdown document refer to: its link definitions and the anchors of its headings."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from seqassist.engine.prose.formats.markdown.blocks import Block, BlockKind
from seqassist.engine.prose.positions.lines import find_line_start
from seqassist.engine.prose.positions.mapped_text import read_mapped_text
from seqassist.engine.prose.segmentation.inline_markup import MARKDOWN_RULES, strip_markup

_DEFINITION_REGEX = r"\ufeff?[ \t>]*\[(?!\^)([^][\r\n]*[^][\s][^][\r\n]*)\]:"
_EXPLICIT_ID_REGEX = r"\{:? ?#[\w-]"


class LinkTargets:
    """The link targets of `source`. `labels` are those of its link definitions."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._anchors_by_start: dict[int, list[str]] | None = None
        definitions = (
            re.compile(_DEFINITION_REGEX).match(source, find_line_start(source, colon.start()), colon.end())
            for colon in re.finditer(r"\]:", source)
        )
        self.labels = {normalize_label(definition[1]) for definition in definitions if definition}

    @cached_property
    def shortcut_rules(self) -> tuple[str, ...]:
        """The inline rules for links that are only a defined label in brackets."""
        # An earlier rule has masked the code and escapes in a label.
        labels = (
            r"\s+".join(map(re.escape, re.sub(r"`[^`]*`|\\.", lambda code: "\0" * len(code[0]), label).split()))
            for label in sorted(self.labels)
        )
        return (rf"!?\[(?P<text>(?i:{'|'.join(labels)}))\]",) if self.labels else ()

    @cached_property
    def fragments(self) -> set[str]:
        """The fragment identifiers that the document's own links refer to."""
        return set(re.findall(r"""(?:\]\(|\]: *|href=["'])#([^\s)"']+)""", self._source))

    def get_anchors(self, heading: Block, blocks: Iterable[Block]) -> list[str]:
        """Return the identifiers that site generators derive from `heading`, one of the document's `blocks`."""
        if self._anchors_by_start is None:
            self._anchors_by_start = _derive_anchors(block for block in blocks if block.kind == BlockKind.HEADING)
        return self._anchors_by_start.get(heading.start, [])


def normalize_label(label: str) -> str:
    """Return `label` in the form in which link labels are compared."""
    return " ".join(label.lower().split())


def _derive_anchors(headings: Iterable[Block]) -> dict[int, list[str]]:
    """Map the start of each of `headings` without an explicit id to its anchors on GitHub and in MkDocs."""
    anchors_by_start = {}
    slug_counts: Counter[str] = Counter()
    for heading in headings:
        if not re.search(_EXPLICIT_ID_REGEX, heading.content):
            text = strip_markup(read_mapped_text(heading.content, 0, len(heading.content)), MARKDOWN_RULES).text
            slug = re.sub(r"[^\w -]", "", text.strip().lower()).replace(" ", "-")
            count = slug_counts[slug]
            slug_counts[slug] += 1
            mkdocs_slug = re.sub("-+", "-", slug).strip("-")
            anchors = [f"{slug}-{count}", f"{mkdocs_slug}_{count}"] if count else [slug, mkdocs_slug]
            anchors_by_start[heading.start] = list(dict.fromkeys(filter(None, anchors)))
    return anchors_by_start
