"""Applies the conventions of documentation comments: removes code, directives and tags from their lines.

An empty line replaces what is not prose, and precedes each line that starts a paragraph.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from seqassist.engine.prose.positions.lines import find_match_end, get_indent_width
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts
from seqassist.engine.prose.segmentation.code_examples import is_in_code_example
from seqassist.engine.prose.segmentation.labels import LABEL, TAG_TYPE
from seqassist.engine.prose.segmentation.line_breaks import MAX_SHORT_LINE_CHARACTERS
from seqassist.engine.prose.segmentation.word_classes import requires_continuation
from seqassist.engine.prose.source.commented_code import find_trailing_directive, is_code_statement, is_tool_directive

_ENTRY_SECTIONS = "(?:Other )?Parameters|Attributes|Methods|Raises|Receives|Returns?|See Also|Warns|Yields?"
DOCSTRING_SECTIONS = (
    f"{_ENTRY_SECTIONS}|(?:Keyword )?(?:Args|Arguments)|Examples?|Notes?|Params|References|Todo|Warnings?"
)
_BLOCK_OPENERS = (":", "{", "(", "[", ",", "|", " then", " do")
_MAX_EXAMPLE_LINES = 200  # scanned above a line for the marker of its code example

_FENCE_PATTERN = re.compile(
    r"\s*(?:(```+(?!.*`)|~~~+(?=\w))|(~~~)\s*$"
    r"|[@\\](code|verbatim|dot)(?:\{\S*\})?\s*$|/// \w+$)"
)
_PREFORMATTED_PATTERN = re.compile(r"\s*(?:<p>\s*)?(?:<blockquote>)?<(pre|code(?=[^<>]*>\s*$))\b(?!.*</\1>)")
_CLOSER_BY_OPENER = {"{{{": r"\}\}\}", "@": r"^\s*@\s*$"}  # Scaladoc and Haddock
_EXAMPLE_TAG_PATTERN = re.compile(r"\s*(?:@examples?|@examplesIf|\.EXAMPLE)\b")
_TAG_START_PATTERN = re.compile(r"\s*(?:@[a-z]|\.[A-Z]+\b)")
_GO_OUTPUT_PATTERN = re.compile(r"\s*(?:Unordered o|O)utput:")  # `go test` compares the rest of the comment
_UNDERLINE_PATTERN = re.compile(r"\s*-{3,}\s*$")
_LEADING_RULE_PATTERN = re.compile(r"\s*+[-=*~─]{3,}+ +")
_TRAILING_RULE_PATTERN = re.compile(r" (?:[-=*#~/─]{3,}+|(?<=  )[*#])\s*$")
_METADATA_TAG_PATTERN = re.compile(
    r"\s*(?:[@\\](?:authors?|copyright|licen[cs]e|date|file(?= +\S+\s*$)|name|module|namespace"
    r"|memberof|class|fn|extends|implements"
    r"|augments|callback|default|(?:in|def|addto)group|package|category|method|overload|import|sa|link|!\w+"
    r"|import(?:Classes|Methods)?From|useDynLib|rtype|spec(?= \w+\())\b|\[[^][]+\]: +\S+\s*$"
    r"|\.PARAMETER\b|\.[A-Z]+\s*$)"
)
_UNKNOWN_TAG_PATTERN = re.compile(
    rf"\s*(?:(?P<field>@[\w.]+:\s)|[@\\](?!(?:[abcenprt]|em|ref)\b)[A-Za-z][\w-]*+(?::[\w-]+)?"
    rf"{TAG_TYPE}(?!\S)(?:\s+-(?!\S))?"
    r"|(?P<helm>(?:\w+(?:\.\w+)+ )?-- (?:\([\w/]+\) )?)|=(?:head\d|item) |MARK: (?:- )?)[ \t]*"
)
_MENTION_VERB_PATTERN = re.compile(r"(?:[a-z]{3,}ed|said|says|thinks|wrote|found)\b")
_SENTENCE_TAIL_PATTERN = re.compile(r"\s*(?!no\w|\S+[- ](?:disable|ignore))[a-z][\w'-]*+(?:,? [\w'-]++)*+\.\s*$")
# A line that starts with one of these words depends on the line above; any other may be a sentence of its own.
_DEPENDENT_TAIL_PATTERN = re.compile(
    r"\s*(?:(?:to|from|in|into|on|of|at|by|as|with|without|for|and|or|but|than|when|whenever|which|while|if|unless"
    r"|until|before|after|because|so|is|are|instead|rather)\b(?! now\b| be (?:removed|deleted)\b)"
    r"|(?:\w+ly|first|again|here|there|once|twice|afterwards|itself)\.)"
)
_TYPE = r"(?:[^\s<({]|<(?:[^<>]|<[^<>]*>)*+>|\([^()]*\)(?:: )?|\{[^{}]*\})++"
_LUA_TYPE = r"(?:string|number|integer|boolean|table|function|fun|any|nil)\b(?! (?:of|to|that|with)\b)"
_TAG_PATTERN_BY_LEXER_NAME = {
    "Lua": re.compile(
        rf"\s*@(?:(?:param|field(?: private| public)?) \S+ (?=\S*[A-Z]\S* +[A-Z#]|\S*[.|<\[?]\S|{_LUA_TYPE}){_TYPE}"
        rf"|tparam {_TYPE} \S+|treturn {_TYPE}|return (?={_LUA_TYPE}){_TYPE}(?: \w+(?= [A-Z#]|\s*$))?)(?: #)?[ \t]*"
    ),
    "PHP": re.compile(
        rf"\s*@(?:(?:param|property|var) +(?!\$){_TYPE} +[&.]*\$\w+|var {_TYPE}|return (?=\S+[<{{]){_TYPE})[ \t]*"
    ),
    "Swift": re.compile(r"\s*- (?:[Pp]arameter \w+|Returns|Throws|[a-z]\w*):[ \t]+"),
}
_CODE_REGEX_BY_LEXER_NAME = {
    "Docker": r"\s*(?:RUN|COPY|ADD|ENV|ARG|WORKDIR|EXPOSE|CMD|ENTRYPOINT) (?!(?:the|an?|is|and|or)\b)(?!.*[a-z]\.$)",
    "Haskell": r"\s*> ",
    "YAML": r"\s*(?:- )?[a-z][\w./-]*:(?: \S+| [\"'\[{].*)?\s*$",
}
_RETURN_TYPE_PATTERN = re.compile(r"\s*[\w.]+(?:\[.*\])?(?: (?:\||or) [\w.]+)*:\s+(?=\S)")


def apply_conventions(lines: Iterable[MappedText], lexer_name: str) -> list[MappedText]:
    """Return the prose of `lines`, the lines of adjacent comments without markers, in the language `lexer_name`."""
    prose_lines = _blank_indented_examples(list(_blank_delimited_examples(lines, lexer_name)))
    prose_lines = list(_strip_decorations(_blank_numpy_entries(prose_lines)))
    return list(_strip_tags(_blank_code_lines(prose_lines, lexer_name), lexer_name))


def _blank_delimited_examples(lines: Iterable[MappedText], lexer_name: str) -> Iterator[MappedText]:
    """Yield `lines`, with those of fences, `<pre>` elements and example tags emptied."""
    closer = None
    is_in_example_tag = False
    for line in lines:
        if closer:
            closer = None if re.search(closer, line.text) or not line.text else closer
            yield line[:0]
            continue
        closer = find_example_closer(line.text, lexer_name)
        if _TAG_START_PATTERN.match(line.text) or not line.text:
            is_in_example_tag = bool(_EXAMPLE_TAG_PATTERN.match(line.text))
        yield line[:0] if closer or is_in_example_tag else line


def find_example_closer(line: str, lexer_name: str) -> str | None:
    """Return the regular expression for the last line of the example that `line` opens, or None."""
    if fence := _FENCE_PATTERN.match(line):
        return rf"[@\\]end{fence[3]}" if fence[3] else rf"^\s*{fence[1] or fence[2] or '///'}+\s*$"
    if element := _PREFORMATTED_PATTERN.match(line):
        return f"</{element[1]}>"
    if line.lstrip().startswith("{@snippet") and "}" not in line:
        return r"^ ?\}\s*$"
    if lexer_name == "Go" and _GO_OUTPUT_PATTERN.match(line):
        return r"\A\Z"
    return _CLOSER_BY_OPENER.get(line.strip())


def _blank_indented_examples(lines: list[MappedText]) -> list[MappedText]:
    """Return `lines`, with those of doctests and indented code blocks emptied."""
    texts = [line.text for line in lines]
    result = []
    for index, line in enumerate(lines):
        lines_upward = reversed(texts[max(index - _MAX_EXAMPLE_LINES, 0) : index + 1])
        is_code = line.text.strip() and is_in_code_example(lines_upward, allow_indented_blocks=True)
        result.append(line[:0] if is_code else line)
    return result


def _blank_numpy_entries(lines: list[MappedText]) -> Iterator[MappedText]:
    """Yield `lines`, with the names and types under the underlined headers of a NumPy docstring emptied."""
    entry_indent = None
    for line, next_line in pairwise([*lines, MappedText("", ())]):
        indent = get_indent_width(line.text)
        if _UNDERLINE_PATTERN.match(next_line.text):
            entry_indent = indent if re.fullmatch(_ENTRY_SECTIONS, line.text.strip()) else None
            yield line
        elif indent == entry_indent and (get_indent_width(next_line.text) > indent or " " not in line.text.strip()):
            yield line[:0]
        else:
            yield line


def _strip_decorations(lines: Iterable[MappedText]) -> Iterator[MappedText]:
    """Yield `lines`, with each title between rules of punctuation as a paragraph without them."""
    for line in lines:
        start = find_match_end(_LEADING_RULE_PATTERN, line.text)
        trailing_rule = _TRAILING_RULE_PATTERN.search(line.text, start)
        if start or trailing_rule:
            yield from (line[:0], line[start : trailing_rule.start() if trailing_rule else None], line[:0])
        else:
            yield line


def _blank_code_lines(lines: list[MappedText], lexer_name: str) -> Iterator[MappedText]:
    """Yield `lines` without tool directives and commented-out code."""
    previous_text = ""
    block_indent = None  # of the commented-out statement whose body or arguments may follow
    for line, next_line in pairwise([*lines, MappedText("", ())]):
        text = line.text
        indent = get_indent_width(text)
        is_in_block = block_indent is not None and (indent > block_indent or text.strip() in ("else", "end"))
        is_in_sentence = _continues_sentence(previous_text, text, next_line.text)
        is_code = is_in_block or (not is_in_sentence and _is_code(text, lexer_name))
        if not is_in_block:
            block_indent = indent if is_code and text.rstrip().endswith(_BLOCK_OPENERS) else None
        previous_text = ""
        if is_code or (is_tool_directive(text) and not (is_in_sentence and _SENTENCE_TAIL_PATTERN.match(text))):
            yield line[:0]
        elif (directive_index := find_trailing_directive(text)) is not None:
            yield from (line[:directive_index], line[:0])
        else:
            previous_text = text
            yield join_mapped_texts([line[:-2], line[-1:]]) if text.endswith(" \\\n") else line


def _continues_sentence(previous_text: str, text: str, next_text: str) -> bool:
    """Return whether the line `text`, which may look like code, is part of a sentence wrapped at `previous_text`."""
    if text.rstrip().endswith((";", "{")):
        return False
    if requires_continuation(previous_text):
        return True
    is_wrapped = len(previous_text) > MAX_SHORT_LINE_CHARACTERS and previous_text.rstrip()[-1:].isalnum()
    has_dependent_tail = _SENTENCE_TAIL_PATTERN.match(next_text) and _DEPENDENT_TAIL_PATTERN.match(next_text)
    return is_wrapped and bool(_SENTENCE_TAIL_PATTERN.match(text) or has_dependent_tail)


def _is_code(line: str, lexer_name: str) -> bool:
    code_regex = _CODE_REGEX_BY_LEXER_NAME.get(lexer_name)
    return bool(code_regex and re.match(code_regex, line)) or is_code_statement(line)


def _strip_tags(lines: Iterable[MappedText], lexer_name: str) -> Iterator[MappedText]:
    """Yield `lines` without the tags that `LABEL` does not match, and without the type under "Returns:"."""
    previous_text = ""
    language_tag_pattern = _TAG_PATTERN_BY_LEXER_NAME.get(lexer_name)
    for line in lines:
        tag = _UNKNOWN_TAG_PATTERN.match(line.text)
        if re.fullmatch(r"\s*(?:Returns|Yields):\s*", previous_text):
            tag = _RETURN_TYPE_PATTERN.match(line.text)
        elif tag and _is_part_of_sentence(tag, previous_text):
            tag = None
        if _METADATA_TAG_PATTERN.match(line.text):
            yield line[:0]
        elif language_tag_pattern and (language_tag := language_tag_pattern.match(line.text)):
            yield from (line[:0], line[language_tag.end() :])
        elif tag and not _has_known_label(line.text):
            description = line[tag.end() :]
            yield line[:0]
            yield description if " " in description.text.strip() or tag.lastgroup else line[:0]
        else:
            yield line
        previous_text = line.text


def _is_part_of_sentence(tag: re.Match[str], previous_text: str) -> bool:
    """Return whether `tag` is a parameter, a user name or a dash in the sentence that `previous_text` leaves open."""
    if tag["helm"]:
        return bool(previous_text.strip()) and tag.string[tag.end() : tag.end() + 1].islower()
    is_mention = previous_text.rstrip()[-1:].isalpha() and _MENTION_VERB_PATTERN.match(tag.string, tag.end())
    return not tag["field"] and (requires_continuation(previous_text) or bool(is_mention))


def _has_known_label(line: str) -> bool:
    label = re.match(rf"@(?:see|since|version|type|typedef|var)\b|{LABEL}", line.lstrip())
    return bool(label and label[0])
