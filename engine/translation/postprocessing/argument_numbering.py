"""Numbers the format specifiers that a translation reorders, so that each still receives its own argument."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from seqassist.engine.text.spans import Span
from seqassist.engine.translation.preprocessing.format_arguments import find_specifiers
from seqassist.engine.translation.preprocessing.literals import find_literals
from seqassist.engine.translation.preprocessing.mapped_sentence import TextEdit
from seqassist.engine.translation.result import Translation

_GO_VERBS = frozenset("vqw")
_PRINTF_CONVERSIONS = frozenset("diouxXeEfFgGaAcsprtT@") | _GO_VERBS


@dataclass(frozen=True)
class _FormatLiteral:
    """A literal `text` with `specifiers`, at `target_spans` of the translation at `translation_index`."""

    translation_index: int
    text: str
    specifiers: list[re.Match[str]]
    target_spans: list[Span]


def _find_format_literals(translations: Sequence[Translation]) -> Iterator[_FormatLiteral]:
    for index, translation in enumerate(translations):
        if "%" not in translation.source and "{" not in translation.source:
            continue
        for literal in find_literals(translation.source):
            if specifiers := find_specifiers(literal.text):
                span = (literal.start, literal.end)
                # A placeholder is linked only to itself, but other words can also attend to it.
                target_spans = [
                    target_span
                    for target_span in translation.partners(span)
                    if re.search("[%{]", translation.translation[slice(*target_span)])
                ]
                is_untranslated = translation.translation == translation.source
                yield _FormatLiteral(index, literal.text, specifiers, [span] if is_untranslated else target_spans)


def _is_order_kept(literals: Sequence[_FormatLiteral]) -> bool:
    positions = [(literal.translation_index, span) for literal in literals for span in literal.target_spans]
    return positions == sorted(positions) and all(len(literal.target_spans) <= 1 for literal in literals)


def _number_specifier(specifier: re.Match[str], indices: Iterator[int], is_go: bool) -> str:
    """Return `specifier` with the next of the zero-based `indices`. A `*` takes an argument before the value does."""
    text = specifier[0]
    if specifier.lastgroup == "brace":
        return f"{{{next(indices)}{text[1:]}"
    if is_go:
        return re.sub(r"\*|.\Z", lambda match: f"[{next(indices) + 1}]{match[0]}", text)
    text = re.sub(r"\*", lambda _: f"*{next(indices) + 1}$", text)
    return f"%{next(indices) + 1}${text[1:]}"


def _number_literal(literal: _FormatLiteral, syntax: str, indices: Iterator[int], is_go: bool) -> str:
    text = ""
    previous_end = 0
    for specifier in literal.specifiers:
        if specifier.lastgroup == syntax:
            text += literal.text[previous_end : specifier.start()] + _number_specifier(specifier, indices, is_go)
            previous_end = specifier.end()
    return text + literal.text[previous_end:]


def _replace_target_words(translation: Translation, edits: Sequence[TextEdit]) -> Translation:
    """Return `translation` after `edits`, each of which replaces one word, with its target spans shifted."""

    def shift_offset(offset: int) -> int:
        return offset + sum(len(edit.replacement) - (edit.end - edit.start) for edit in edits if edit.end <= offset)

    def shift_span(span: Span) -> Span:
        return shift_offset(span[0]), shift_offset(span[1])

    text = translation.translation
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.replacement + text[edit.end :]
    sentences = []
    for sentence in translation.sentences:
        target_words = [shift_span(word) for word in sentence.attention.target_words]
        sentences.append(replace(sentence, attention=replace(sentence.attention, target_words=target_words)))
    return replace(
        translation,
        translation=text,
        alignment=[replace(link, target=shift_span(link.target)) for link in translation.alignment],
        code=[shift_span(span) for span in translation.code],
        sentences=sentences,
    )


def number_reordered_arguments(translations: Sequence[Translation]) -> list[Translation]:
    """Return `translations`, the consecutive parts of one format string, with `%2$s` or `{1}` where it is needed.

    If any specifier is reordered or repeated, all specifiers of its syntax are numbered. The numbers come from the
    sources, so parts that were numbered separately can be passed again together.
    """
    results = list(translations)
    for syntax in ("printf", "brace"):
        literals = [
            literal
            for literal in _find_format_literals(results)
            if any(specifier.lastgroup == syntax for specifier in literal.specifiers)
        ]
        if not literals:
            continue
        conversions = {match[0][-1] for literal in literals for match in literal.specifiers if match[syntax]}
        is_go = bool(conversions & _GO_VERBS)
        is_date_format = syntax == "printf" and not conversions <= _PRINTF_CONVERSIONS
        if is_date_format or _is_order_kept(literals):
            continue
        indices = count()
        edits: list[list[TextEdit]] = [[] for _ in results]
        for literal in literals:
            text = _number_literal(literal, syntax, indices, is_go)
            edits[literal.translation_index] += [TextEdit(*span, text) for span in literal.target_spans]
        results = list(map(_replace_target_words, results, edits, strict=True))
    return results
