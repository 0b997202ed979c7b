"""Checks the sentences of a document against markers in its source."""

import re

from seqassist.engine.prose import ProseParser


def check_sentences(language: str, marked_source: str) -> None:
    """Assert that hovering finds exactly the source spans of `marked_source` between `⟦` and `⟧`, with LF and CRLF."""
    for variant in (marked_source, marked_source.replace("\n", "\r\n")):
        source = re.sub("[⟦⟧]", "", variant)
        parser = ProseParser(language)
        sentences = (parser.find_sentence_at(source, word.start()) for word in re.finditer(r"\w+", source))
        spans = sorted({sentence.get_replaced_span() for sentence in sentences if sentence})
        assert [source[start:end] for start, end in spans] == re.findall(r"(?s)⟦(.*?)⟧", variant)
