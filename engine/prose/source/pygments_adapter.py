"""Runs a Pygments lexer over a segment that may start and end anywhere in a source file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from pygments.lexer import ExtendedRegexLexer, Lexer, RegexLexer
from pygments.token import Comment, Error, Name, Punctuation, String

from seqassist.engine.prose.positions.classification_cache import PROBE_CHARACTER
from seqassist.engine.prose.positions.lines import find_line_start, find_match_end
from seqassist.engine.prose.source.jsx_text import JSX_LEXER_NAMES, mask_jsx_text

type StateStack = tuple[str, ...]

ROOT_STATE_STACK: StateStack = ("root",)

# Many lexers recognize a comment or string only if it is closed, so every closing delimiter is appended to the text.
_CLOSERS = '\n*/ """ \'\'\' )"## ` -} *) --> ]] ]=] ]==] #> |# =# ]# +/ %} #} }\n=end\n=cut\n###\n</script></style>\n'
_HEREDOC_PATTERN = re.compile(r"<<[-~<]? ?['\"\\]?([A-Za-z_]\w*)")
_DOCSTRING_PATTERN_BY_LEXER = {  # these lexers classify docstrings as ordinary strings
    "Elixir": re.compile(r'\s*@(?:module|type)?doc\s+(?:~[sS])?""".*?"""', re.S),
    "Julia": re.compile(r'""".*?"""', re.S),
}


@dataclass(slots=True)
class SourceToken:
    """A token from `start` to `end`. `is_comment` is also true for docstrings.

    `state_stack` resumes the lexer at `start`. It is empty unless lexing can resume there, at a line boundary.
    """

    start: int
    end: int
    token_type: Any
    is_comment: bool
    state_stack: StateStack


def iterate_tokens(lexer: Lexer, text: str, initial_state_stack: StateStack) -> Iterator[SourceToken]:
    """Yield the non-empty tokens of `text` and its appended closers. `lexer` starts in `initial_state_stack`."""
    text = prepare_text(text, lexer.name)
    is_resumable = isinstance(lexer, RegexLexer) and not isinstance(lexer, ExtendedRegexLexer)
    if is_resumable:
        stream: Any = RegexLexer.get_tokens_unprocessed(lexer, text, initial_state_stack)
    else:
        stream = lexer.get_tokens_unprocessed(text)
    docstring_pattern = _DOCSTRING_PATTERN_BY_LEXER.get(lexer.name)
    docstring_end = 0
    previous_type = None
    is_in_block_scalar = False  # of YAML, whose lines look like code and comments without their key
    for start, token_type, value in stream:
        if not value:
            continue
        state_stack: StateStack = ()
        if "\n" in text[max(start - 1, 0) : start + 1] and start >= docstring_end and not is_in_block_scalar:
            if is_resumable:
                state_stack = _read_state_stack(stream, start)
            elif not _may_span_lines(token_type) and not _may_span_lines(previous_type):
                state_stack = ROOT_STATE_STACK
        if docstring_pattern and start >= docstring_end and token_type in String and previous_type not in String:
            docstring_end = find_match_end(docstring_pattern, text, find_line_start(text, start))
        if token_type is Punctuation.Indicator or token_type is Name.Tag:
            is_in_block_scalar = lexer.name == "YAML" and value in ("|", ">")
        is_comment = start < docstring_end or _is_comment_type(token_type)
        yield SourceToken(start, start + len(value), token_type, is_comment, state_stack)
        previous_type = token_type


def _read_state_stack(stream: Any, token_start: int) -> StateStack:
    """Return the state stack of the generator `stream`, or an empty one unless its match begins at `token_start`."""
    # Pygments accepts a state stack but never returns one, so it is read from the suspended generator's frame.
    frame_locals = stream.gi_frame.f_locals
    state_stack = tuple(frame_locals["statestack"])
    # JavaScript lexers enter "badregex" by a lookahead at a lone "/", which the next keystroke may turn into "/*".
    return state_stack if frame_locals["pos"] == token_start and "badregex" not in state_stack else ()


def prepare_text(text: str, lexer_name: str) -> str:
    """Return `text` as the lexer named `lexer_name` should read it, with the same offsets and with closers appended."""
    if lexer_name in JSX_LEXER_NAMES:
        text = mask_jsx_text(text)
    if lexer_name in ("JSX", "TSX"):
        text = re.sub(r"(?<=\w)'(?=\w)", "_", text)  # `text` may start between tags
    text = text.replace("#if 0", "#if 1")  # disabled code would count as a comment
    return text + PROBE_CHARACTER + _CLOSERS + "".join(f"{name}\n" for name in _HEREDOC_PATTERN.findall(text))


@cache
def _is_comment_type(token_type: Any) -> bool:
    is_directive = token_type in (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
    return token_type in String.Doc or (token_type in Comment and not is_directive)


def _may_span_lines(token_type: Any) -> bool:
    return token_type in String or token_type in Comment.Multiline or token_type in Error
