"""Reads code that is embedded in a document, such as a code fence, in the format of its own language."""

from collections.abc import Callable
from dataclasses import dataclass

from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.positions.mapped_text import MappedText

type FormatFactory = Callable[[str, str], PlainText]  # takes a language identifier and a file name


@dataclass(frozen=True)
class EmbeddedCode:
    """The text `code`, mapped to the offsets of the enclosing document, which `code_format` reads."""

    code: MappedText
    code_format: PlainText

    def find_paragraph_at(self, offset: int) -> MappedText | None:
        """Return the comment or string paragraph at `offset` of the enclosing document, or None."""
        index = self.code.find_index(offset)
        paragraph = None if index is None else self.code_format.find_paragraph_at(self.code.text, index)
        if paragraph is None:
            return None
        return MappedText(paragraph.text, tuple(self.code.offsets[index] for index in paragraph.offsets))

    def get_inline_rules(self, offset: int) -> tuple[str, ...]:
        """Return the inline rules of the paragraph at `offset` of the enclosing document."""
        return self.code_format.get_inline_rules(self.code.text, self.code.find_index(offset) or 0)


def create_embedded_code(code: MappedText, language: str, create_format: FormatFactory) -> EmbeddedCode | None:
    """Return `code` in the format that `create_format` returns for `language`, or None if that names no format."""
    code_format = create_format(language, "")
    return None if type(code_format) is PlainText else EmbeddedCode(code, code_format)
