"""Checks that every document format shares. `§` precedes a hovered character; `✓` and `✗` mark carets."""

import random
import re
from collections.abc import Callable, Iterator

from seqassist.engine.prose import (
    AlignedTranslation,
    ProseParser,
    RewrittenDocument,
    SentenceRewrite,
    WordLink,
    align_identically,
    rewrite_document,
)

type Translate = Callable[[str], AlignedTranslation]

_WORD_PATTERN = re.compile(r"`[^`]+`|\w+://\S*[^\s.,]|%\S*\w|\{\w*\}|[A-Za-z]+|\S")
_SYNTAX_FRAGMENTS = [
    *"\\\"'`*_|#<>&[]{}%$-=~^+/@:;!.()\n ",
    *"** __ `` :: .. // /* */ <b> </p> <!-- &lt; {{ }} [[ ]] << \\end{x} \\\\ `x` *x* =x= #x @x x_ |x|".split(),
]


def iterate_encodings(text: str) -> Iterator[str]:
    """Yield `text` as it is, with a BOM, and with CRLF line endings."""
    yield from (text, "\ufeff" + text, text.replace("\n", "\r\n"))


def check_hover(language: str, marked_source: str, expected: str | None) -> None:
    """Assert that the sentence at `§` of `marked_source` is `expected`."""
    for variant in iterate_encodings(marked_source):
        sentence = ProseParser(language).find_sentence_at(variant.replace("§", ""), variant.index("§"))
        assert (sentence and sentence.text) == expected, sentence and sentence.text


def check_ghost_text(language: str, marked_source: str) -> None:
    """Assert that each `✓` of `marked_source` is in prose, and that each `✗` is not."""
    for variant in iterate_encodings(marked_source):
        source = re.sub("[✓✗]", "", variant)
        parser = ProseParser(language)
        for index, caret in enumerate(re.finditer("[✓✗]", variant)):
            assert parser.is_prose(source, caret.start() - index) == (caret[0] == "✓"), variant[: caret.end()]


def translate_document(
    language: str, source: str, translate: Translate = align_identically, *, bilingual: bool = False
) -> RewrittenDocument:
    """Return `source` with each sentence translated by `translate`."""
    parser = ProseParser(language)
    paragraphs = [
        [SentenceRewrite(sentence, translate(sentence.text)) for sentence in sentences]
        for sentences in parser.iterate_paragraphs(source)
    ]
    return rewrite_document(parser, source, paragraphs, bilingual=bilingual)


def translate_words(text: str, create_word: Callable[[], str] = lambda: "訳") -> AlignedTranslation:
    """Return `text` without spaces, with each English word replaced by `create_word()` and aligned with it."""
    translation = ""
    links = []
    for word in _WORD_PATTERN.finditer(text):
        target = create_word() if word[0].isalpha() and "TeX" not in word[0] else "。" if word[0] == "." else word[0]
        links.append(WordLink(word.span(), (len(translation), len(translation) + len(target))))
        translation += target
    return AlignedTranslation(translation, links)


def create_adversarial_translator(seed: int) -> Translate:
    """Return a translator that puts the markup characters of every format around its words."""
    generator = random.Random(seed)

    def create_fragment() -> str:
        return generator.choice(_SYNTAX_FRAGMENTS) if generator.random() < 0.25 else ""

    return lambda text: translate_words(text, lambda: f"{create_fragment()}訳{create_fragment()}")


def check_translation(language: str, source: str, expected: str) -> None:
    """Assert that `translate_words` turns `source` into `expected`."""
    for variant, expected_variant in zip(iterate_encodings(source), iterate_encodings(expected), strict=True):
        text = translate_document(language, variant, translate_words).text
        assert text == expected_variant, text


def check_round_trip(language: str, source: str) -> None:
    """Assert that the identity translation of `source`, which has no wrapped sentence, is `source`."""
    for variant in iterate_encodings(source):
        document = translate_document(language, variant)
        assert document.text == variant, document.text
        assert document.written_sentences


def check_adversarial_translations(language: str, source: str, parse: Callable[[str], object]) -> None:
    """Assert that `parse` reads the same structure after adversarial translations, and that most are written."""
    written_count = 0
    unsafe_count = 0
    for seed in range(15):
        document = translate_document(language, source, create_adversarial_translator(seed))
        assert parse(document.text) == parse(source), document.text
        written_count += len(document.written_sentences)
        unsafe_count += len(document.unsafe_sentences)
    assert written_count > 2 * unsafe_count


def list_syntax(language: str, source: str) -> list[str]:
    """Return the words of `source` outside its paragraphs, for a format that has no parser in Python."""
    document_format = ProseParser(language).get_format()
    characters = (
        " " if document_format.find_paragraph_at(source, offset) else character
        for offset, character in enumerate(source)
    )
    return "".join(characters).split()
