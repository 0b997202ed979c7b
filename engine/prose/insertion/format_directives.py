"""Makes the format directives of a translated message refer to the same arguments as those of its original."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

_DIRECTIVE_PATTERN = re.compile(
    r"(?P<escape>%%|\{\{|\}\})"
    r"|%(?:(?P<number>\d+)\$)?(?P<conversion>[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:<PRI\w+>|[hlLqjzt]*[A-Za-z@]))"
    r"|\{(?P<index>\d*)(?P<specification>[!:][^{}]*)?\}"
    r"|%\(\w+\)[-+#0]*\d*(?:\.\d+)?[A-Za-z]|%L?\d+|[%$]?\{\w[^{}]*\}|\$[A-Za-z_][A-Za-z_\d]*"
    r"|(?P<stray>[%{}$~])"
)
_POSITIONAL_FLAGS = frozenset(
    f"{language}-format" for language in "c objc php perl awk tcl ruby java-printf javascript gcc-internal".split()
)
_BRACE_FLAGS = frozenset(("python-brace-format", "csharp-format", "c++-format"))
_NON_PRINTF_FLAGS = _BRACE_FLAGS | {
    f"{language}-format" for language in "sh qt kde java perl-brace lisp scheme".split()
}


@dataclass(frozen=True)
class MessagePart:
    """A part of a message, such as a sentence, and its `translation`."""

    original: str
    translation: str


def _takes_next_argument(directive: re.Match[str]) -> bool:
    if directive["conversion"]:
        return not directive["number"] and directive["conversion"] != "m"
    return directive["index"] == ""


def _get_unnumbered_spelling(directive: re.Match[str]) -> str:
    if directive["conversion"]:
        return f"%{directive['conversion']}"
    return directive[0] if directive["index"] is None else f"{{{directive['specification'] or ''}}}"


def _find_directives(text: str) -> list[re.Match[str]]:
    return [match for match in _DIRECTIVE_PATTERN.finditer(text) if not match["escape"] and not match["stray"]]


def _escape_stray_characters(text: str, flags: Collection[str]) -> str:
    """Return `text` with each `%` or brace that is syntax under `flags`, but starts no directive, doubled."""
    formats = {flag for flag in flags if flag.endswith("-format") and not flag.startswith("no-")}
    doubled = ("%" if formats - _NON_PRINTF_FLAGS else "") + ("{}" if formats & _BRACE_FLAGS else "")
    return _DIRECTIVE_PATTERN.sub(lambda match: match[0] * (2 if match["stray"] and match[0] in doubled else 1), text)


def _match_arguments(part: MessagePart) -> list[int | None] | None:
    """Return, for each directive of the translation, the index of its unnumbered original, or None for a named one.

    Return None if the directives differ. A translator numbers reordered directives within their sentence.
    """
    originals = _find_directives(part.original)
    spellings = {index: match[0] for index, match in enumerate(filter(_takes_next_argument, originals))}
    named_counts = Counter(match[0] for match in originals if not _takes_next_argument(match))
    indices: list[int | None] = []
    for directive in _find_directives(part.translation):
        if named_counts[directive[0]]:
            named_counts[directive[0]] -= 1
            indices.append(None)
            continue
        candidates = [index for index, spelling in spellings.items() if spelling == _get_unnumbered_spelling(directive)]
        if directive["number"] or directive["index"]:
            numbered_index = int(directive["number"]) - 1 if directive["number"] else int(directive["index"])
            candidates = [index for index in candidates if index == numbered_index]
        if not candidates:
            return None
        del spellings[candidates[0]]
        indices.append(candidates[0])
    return None if spellings or named_counts.total() else indices


def join_translations(parts: Sequence[MessagePart], flags: Collection[str]) -> str | None:
    """Return the translations of `parts` as one message for an entry with `flags`, or None if no valid one exists.

    Reordered directives are numbered, if the format allows that.
    """
    indices: list[int | None] = []
    for part in parts:
        part_indices = _match_arguments(part)
        if part_indices is None:
            return None
        argument_count = len(indices) - indices.count(None)
        indices += [None if index is None else argument_count + index for index in part_indices]
    text = "".join(part.translation for part in parts)
    directives = _find_directives(text)
    if len(directives) != len(indices):
        return None
    arguments = [index for index in indices if index is not None]
    is_reordered = arguments != sorted(arguments)
    for directive, index in reversed(list(zip(directives, indices, strict=True))):
        if index is None:
            continue
        spelling = _get_unnumbered_spelling(directive)
        if is_reordered:
            is_printf = bool(directive["conversion"])
            if "*" in spelling or (is_printf and _POSITIONAL_FLAGS.isdisjoint(flags)):
                return None
            spelling = spelling[0] + (f"{index + 1}$" if is_printf else str(index)) + spelling[1:]
        text = text[: directive.start()] + spelling + text[directive.end() :]
    original = "".join(part.original for part in parts)
    if _escape_stray_characters(original, flags) != original:  # it has a directive of an unknown form
        return text if text == original else None
    text = _escape_stray_characters(text, flags)
    has_other_syntax = not _NON_PRINTF_FLAGS.difference(_BRACE_FLAGS).isdisjoint(flags)
    if has_other_syntax and _list_stray_characters(text) != _list_stray_characters(original):
        return None
    return text


def _list_stray_characters(text: str) -> list[str]:
    return [text[match.start() : match.end() + 1] for match in _DIRECTIVE_PATTERN.finditer(text) if match["stray"]]
