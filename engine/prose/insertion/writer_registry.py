"""Selects the writer of each format. It imports every format and writer, so import it only to write."""

from collections.abc import Callable
from typing import Any

from seqassist.engine.prose.formats.asciidoc import AsciiDoc
from seqassist.engine.prose.formats.diffs import Diff
from seqassist.engine.prose.formats.gettext_po import GettextCatalog
from seqassist.engine.prose.formats.html_text import Html
from seqassist.engine.prose.formats.latex import Latex
from seqassist.engine.prose.formats.markdown.document import Markdown
from seqassist.engine.prose.formats.org import Org
from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.formats.restructuredtext import RestructuredText
from seqassist.engine.prose.formats.source_file import SourceFile
from seqassist.engine.prose.formats.typst import Typst
from seqassist.engine.prose.insertion.asciidoc import AsciiDocWriter
from seqassist.engine.prose.insertion.diffs import PatchMessageWriter
from seqassist.engine.prose.insertion.gettext_po import CatalogWriter
from seqassist.engine.prose.insertion.html_text import HtmlWriter
from seqassist.engine.prose.insertion.latex import LatexWriter
from seqassist.engine.prose.insertion.markdown import MarkdownWriter
from seqassist.engine.prose.insertion.org import OrgWriter
from seqassist.engine.prose.insertion.refusing import RefusingWriter
from seqassist.engine.prose.insertion.restructuredtext import RestructuredTextWriter
from seqassist.engine.prose.insertion.source import SourceWriter
from seqassist.engine.prose.insertion.typst import TypstWriter
from seqassist.engine.prose.insertion.writer import Writer


def create_writer(source: str, document_format: PlainText, start: int, end: int) -> Writer:
    """Return the writer for the sentences from `start` to `end` of `source`, which `document_format` reads."""
    format_class = next(base for base in type(document_format).__mro__ if base in _WRITER_FACTORY_BY_FORMAT)
    return _WRITER_FACTORY_BY_FORMAT[format_class](source, document_format, start, end)


def _create_diff_writer(source: str, diff: Diff, start: int, end: int) -> Writer:
    writer_class = PatchMessageWriter if diff.is_in_one_section(source, start, end) else RefusingWriter
    return writer_class(source, diff.inline_rules)


def _create_html_writer(source: str, html: Html, start: int, end: int) -> Writer:
    if html.is_embedded(source, start) and html.is_embedded(source, end - 1):
        return create_writer(source, html.source_format, start, end)
    return HtmlWriter(source, html, start, end)


# A factory takes the arguments of `create_writer`. A format without an entry uses that of its nearest base class.
_WRITER_FACTORY_BY_FORMAT: dict[type, Callable[[str, Any, int, int], Writer]] = {
    AsciiDoc: AsciiDocWriter,
    Diff: _create_diff_writer,
    GettextCatalog: lambda source, catalog, _start, _end: CatalogWriter(source, catalog.inline_rules),
    Html: _create_html_writer,
    Latex: LatexWriter,
    Markdown: lambda source, markdown, _start, _end: MarkdownWriter(source, markdown),
    Org: OrgWriter,
    PlainText: lambda source, plain_text, _start, _end: Writer(source, plain_text.inline_rules),
    RestructuredText: RestructuredTextWriter,
    SourceFile: SourceWriter,
    Typst: TypstWriter,
}
