"""Reads sentence pairs from TMX translation memories."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from seqassist.engine.corpora.file_access import open_corpus_file
from seqassist.engine.corpora.language_tags import parse_language
from seqassist.engine.corpora.records import RawPair
from seqassist.engine.errors import SeqassistError
from seqassist.engine.text.decoding import ENCODING_HINT

_LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
_FORMATTING_ELEMENTS = ("bpt", "ept", "it")
_FORMATTING_CODE_PATTERN = re.compile(r"(?i)</?(?:[abiu]|em|strong|span|font|code|su[bp])(?:\s[^<>]*)?>")
_SPACING_CODE_PATTERN = re.compile(r"(?i)<br\s*/?>|\\[nt]|&nbsp;|\s+")
_VARIABLE_CODE_PATTERN = re.compile(r"[%$]?\{+[\w .:,$-]*\}+|[%$][\w$#.()+@-]+%?")
_ENCODING_ERROR_CODES = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_INVALID_TOKEN,
        expat.errors.XML_ERROR_INCORRECT_ENCODING,
        expat.errors.XML_ERROR_UNKNOWN_ENCODING,
    )
}


def _get_inline_text(element: ElementTree.Element) -> str | None:
    """Return the text that the inline `element` represents, or None if the file does not specify it."""
    if element.tag == "hi":
        return _get_segment_text(element)
    code = element.text or ""
    if element.get("type") == "lb" or (element.tag == "ph" and _SPACING_CODE_PATTERN.fullmatch(code)):
        return " "
    if element.tag in _FORMATTING_ELEMENTS or _FORMATTING_CODE_PATTERN.fullmatch(code):
        return ""
    return code if _VARIABLE_CODE_PATTERN.fullmatch(code) else None


def _get_segment_text(element: ElementTree.Element) -> str | None:
    """Return the text of `element`, or None if an unknown placeholder would leave a gap in it."""
    parts = [element.text or ""]
    for child in element:
        text = _get_inline_text(child)
        if text is None:
            return None
        parts += [text, child.tail or ""]
    return "".join(parts)


def read_tmx(path: Path, encoding: str | None) -> Iterator[RawPair]:
    """Yield each unit of the TMX file at `path`. `encoding` overrides its XML declaration."""
    unit_number = 0
    body = None
    # The parser follows the XML declaration when it gets bytes, and ignores it when it gets text.
    with open_corpus_file(path, "rt" if encoding else "rb", encoding) as file:
        try:
            for event, element in ElementTree.iterparse(file, ["start", "end"]):
                element.tag = element.tag.rpartition("}")[2]
                if event == "start" and element.tag == "body":
                    body = element
                elif event == "end" and element.tag == "tu" and body is not None:
                    texts = {
                        parse_language(variant.get(_LANGUAGE_ATTRIBUTE, variant.get("lang", ""))): _get_segment_text(
                            segment
                        )
                        for variant in element.iter("tuv")
                        for segment in variant.iter("seg")
                    }
                    unit_number += 1
                    yield RawPair(f"{path}, unit {unit_number}", texts.get("en") or "", texts.get("ja") or "")
                    body.clear()
        except ElementTree.ParseError as error:
            hint = f". If it is not UTF-8, {ENCODING_HINT}" if error.code in _ENCODING_ERROR_CODES else ""
            raise SeqassistError(f"{path} is not valid XML: {error}{hint}") from None
        except UnicodeError:
            raise  # `open_corpus_file` converts it to a decoding error.
        except ValueError, LookupError:
            raise SeqassistError(
                f"{path} declares an encoding that the XML parser does not support: {ENCODING_HINT}"
            ) from None
