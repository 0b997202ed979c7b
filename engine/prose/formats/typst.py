"""Finds the prose in Typst: markup, including the content blocks inside code, and comments."""

import re
from enum import Enum, auto
from functools import reduce

from seqassist.engine.prose.formats.scanned_format import ScannedFormat
from seqassist.engine.prose.positions.line_scanner import ScannedLine, Token, TokenKind, create_cell_tokens

_MAX_DEPTH = 64
_STRING = r'"(?:[^"\\]|\\.)*+"'
_ARGUMENTS = reduce(lambda inner, _: rf'\((?:[^()"]|{_STRING}|{inner})*+\)', range(3), r"(?!)")
_CONTENT = reduce(lambda inner, _: rf"(?:[^][\\]|\\.|\[{inner}\])*+", range(3), r"[^][]*+")
_NAME = r"[^\W\d][\w-]*+"
_EXPRESSION = rf"#(?:{_NAME}|{_ARGUMENTS}|{_STRING})(?:\.{_NAME}|{_ARGUMENTS})*+"
_LABEL = r"[\w-]++(?:[.:][\w-]++)*+"
_URL = r"https?://[^\s<>\[\]\0]+(?<![.,;:!?)*_])"
_NOTE = rf"#(?:footnote|todo|margin-note)(?:{_ARGUMENTS})?\[(?P<note>{_CONTENT})\]"
_INLINE_RULES = (
    _NOTE.replace("?P<note>", "?:"),
    r"(?<![\\`])(`++)(?P<code>.{1,1000}?)\1",
    r"(?<!\\)\$(?P<code>(?:[^$\\]|\\.)++)\$",
    r"(?P<break>\\\s)",
    r"(?P<token>\\u\{\w+\})",
    r"\\(?P<literal>[!-~])",
    rf"\s?#(?:cite|footnote|h|v|label|metadata|index){_ARGUMENTS}|\s?<{_LABEL}>(?!\s*[,)])",
    *[rf"{_EXPRESSION}\[(?P<text>[^][]+)\](?![\[(])"] * 3,  # innermost first
    rf"(?P<token>{_EXPRESSION}(?:\[{_CONTENT}\])*+;?)",
    rf"(?P<literal>{_URL})",
    rf"(?P<token>@{_LABEL}(?:\[[^][]*\])?)",
    *[r"(?<![A-Za-z0-9])([*_])(?P<text>.{1,500}?)\1(?![A-Za-z0-9])"] * 2,  # outermost first
    r"(?P<symbol>~|---?)",
)
_INLINE_FUNCTIONS = "emph|strong|link|text|underline|strike|highlight|smallcaps|su(?:b|per)|footnote|cite|ref|raw|box"
_BLOCK_CALL_PATTERN = re.compile(  # a line that starts with a call and has no text after it
    rf"\s*(?!#(?:{_INLINE_FUNCTIONS})\b){_EXPRESSION}(?:\[{_CONTENT}\])*+\s*(?:\[|<{_LABEL}>)?\s*(?:$|//)"
)
_MARKER_PATTERN = re.compile(r"\s*(?:(?P<heading>=+)|[-+]|\d+\.|(?P<term>/))(?: +|$)")
_COMMON_TOKENS = r"(?P<comment>//+)|(?P<block_comment>/\*)|(?P<raw>`+)|(?P<math>\$)"
_MARKUP_TOKEN_PATTERN = re.compile(
    rf"(?P<atom>{_URL}|@{_LABEL}|<{_LABEL}>|``(?!`))|{_COMMON_TOKENS}"
    r"|(?P<statement>#(?:let|set|show|import|include|if|for|while|context)\b)"
    rf"|(?P<call>{_EXPRESSION}\[?|#(?=[\[({{]))|(?P<bracket>\[)|(?P<close>\])"
    r"|(?P<text>(?:[^\\\[\]#$`/@<h:]|h(?!ttps?:))+|\\.|(?s:.))"
)
_CODE_TOKEN_PATTERN = re.compile(
    rf"{_COMMON_TOKENS}|(?P<open>[({{])|(?P<content>\[)|(?P<close>[)}}\]])|(?P<end>[;\n])|(?P<string>\")"
    r'|(?P<code>[^][(){}"`$/;\n]+|.)'
)
_MATH_END_PATTERN = re.compile(r"(?:[^$\\]|\\.)*+\$")
_STRING_END_PATTERN = re.compile(_STRING[1:])


class _Frame(Enum):
    """An open construct. A raw block is represented by its backticks instead."""

    BRACKET = auto()  # a plain bracket in markup
    INLINE_CONTENT = auto()
    BLOCK_CONTENT = auto()
    CODE = auto()
    STATEMENT = auto()  # code up to the end of its line
    STRING = auto()
    MATH = auto()
    COMMENT = auto()


type _State = tuple[_Frame | str, ...]

_KIND_BY_CLOSED_FRAME: dict[_Frame | str | None, TokenKind] = {
    _Frame.BRACKET: TokenKind.TEXT,
    _Frame.INLINE_CONTENT: TokenKind.INLINE,
}


class _LineScanner:
    """Scans `line` inside the open constructs `frames`."""

    def __init__(self, line: str, frames: _State) -> None:
        self._line = line
        self._frames = list(frames)
        self._tokens: list[Token] = []
        self._position = 0
        self._in_heading = False
        self._in_term = False
        self._is_block_call = False

    def scan(self) -> ScannedLine[_State]:
        """Return the tokens of the line and the constructs that are open after it."""
        if self._is_in_markup():
            self._scan_marker()
        while self._position < len(self._line):
            if self._is_in_markup():
                self._scan_markup()
            elif self._frames[-1] in (_Frame.CODE, _Frame.STATEMENT):
                self._scan_code()
            else:
                self._scan_delimited(TokenKind.BOUNDARY)
        if self._in_heading:
            self._emit(TokenKind.BOUNDARY, self._position)
        return ScannedLine(self._tokens, tuple(self._frames[-_MAX_DEPTH:]))

    def _is_in_markup(self) -> bool:
        return not self._frames or self._frames[-1] in (_Frame.BRACKET, _Frame.INLINE_CONTENT, _Frame.BLOCK_CONTENT)

    def _emit(self, kind: TokenKind, end: int) -> None:
        self._tokens.append(Token(kind, self._position, end))
        self._position = end

    def _scan_marker(self) -> None:
        self._is_block_call = bool(_BLOCK_CALL_PATTERN.match(self._line))
        if marker := _MARKER_PATTERN.match(self._line):
            self._in_heading = bool(marker["heading"])
            self._in_term = bool(marker["term"])
            self._emit(TokenKind.BOUNDARY, marker.end())

    def _scan_markup(self) -> None:
        token = _MARKUP_TOKEN_PATTERN.match(self._line, self._position)
        assert token  # the pattern matches any character
        match token.lastgroup:
            case "text":
                ends_term = self._in_term and token[0] == ":"
                self._in_term &= not ends_term
                self._emit(TokenKind.BOUNDARY if ends_term else TokenKind.TEXT, token.end())
            case "atom":
                self._emit(TokenKind.INLINE, token.end())
            case "statement":
                self._frames.append(_Frame.STATEMENT)
                self._emit(TokenKind.BOUNDARY, token.end())
            case "call":
                self._scan_call(token)
            case "bracket":
                self._frames.append(_Frame.BRACKET)
                self._emit(TokenKind.TEXT, token.end())
            case "close":
                frame = self._frames.pop() if self._frames else None
                self._emit(_KIND_BY_CLOSED_FRAME.get(frame, TokenKind.BOUNDARY), token.end())
                if frame != _Frame.BRACKET and self._is_in_markup():
                    self._scan_trailing_argument()
            case _:
                self._scan_common_token(token, TokenKind.INLINE)

    def _scan_call(self, token: re.Match[str]) -> None:
        if token[0] != "#" and not self._is_block_call and not self._line.startswith("(", token.end()):
            self._frames += [_Frame.INLINE_CONTENT] if token[0].endswith("[") else []
            self._emit(TokenKind.INLINE, token.end())
            return
        # The arguments are scanned as code, so that their content blocks are paragraphs.
        name = re.compile(rf"#(?:{_NAME}(?:\.{_NAME})*)?").match(self._line, self._position)
        self._emit(TokenKind.BOUNDARY, name.end() if name else token.end())
        self._scan_trailing_argument("([{")

    def _scan_trailing_argument(self, openers: str = "([") -> None:
        if self._line[self._position] in openers:
            self._frames.append(_Frame.BLOCK_CONTENT if self._line[self._position] == "[" else _Frame.CODE)
            self._emit(TokenKind.BOUNDARY, self._position + 1)
        elif method := re.compile(rf"(?:\.{_NAME})+").match(self._line, self._position):
            self._emit(TokenKind.BOUNDARY, method.end())
            self._scan_trailing_argument()

    def _scan_code(self) -> None:
        token = _CODE_TOKEN_PATTERN.match(self._line, self._position)
        assert token  # the pattern matches any character
        is_statement = self._frames[-1] == _Frame.STATEMENT
        match token.lastgroup:
            case "open":
                self._frames.append(_Frame.CODE)
            case "content":
                self._frames.append(_Frame.BLOCK_CONTENT)
            case "string":
                self._frames.append(_Frame.STRING)
            case "close":
                self._frames.pop()
                if not is_statement:  # otherwise the delimiter belongs to the enclosing construct
                    self._emit(TokenKind.BOUNDARY, token.end())
                    if self._is_in_markup():
                        self._scan_trailing_argument()
                return
            case "end" if is_statement:
                self._frames.pop()
            case "comment" | "block_comment" | "raw" | "math":
                self._scan_common_token(token, TokenKind.BOUNDARY)
                return
        self._emit(TokenKind.BOUNDARY, token.end())

    def _scan_common_token(self, token: re.Match[str], kind: TokenKind) -> None:
        """Scan the comment, raw text or math that `token` opens. It is of `kind` if it ends on this line."""
        if token.lastgroup == "comment":
            if self._frames[-1:] == [_Frame.STATEMENT]:
                self._frames.pop()
            self._position = token.end()
            self._emit(TokenKind.COMMENT, len(self._line))
            return
        is_block = token[0] == "/*" or self._line.startswith(("$ ", "$\n"), token.start())
        frame_by_opener: dict[str, _Frame | str] = {"/*": _Frame.COMMENT, "$": _Frame.MATH}
        self._frames.append(frame_by_opener.get(token[0], token[0]))
        self._emit(TokenKind.BOUNDARY if is_block else kind, token.end())
        if not self._scan_delimited(self._tokens[-1].kind):
            self._tokens[-2:] = [Token(TokenKind.BOUNDARY, token.start(), self._position)]

    def _scan_delimited(self, kind: TokenKind) -> bool:
        """Emit the rest of the innermost construct on this line as `kind`, and return whether it ends here."""
        frame = self._frames[-1]
        if frame in (_Frame.MATH, _Frame.STRING):
            closer = (_MATH_END_PATTERN if frame == _Frame.MATH else _STRING_END_PATTERN).match(
                self._line, self._position
            )
        else:
            closer = re.compile(frame if isinstance(frame, str) else r"\*/").search(self._line, self._position)
        self._emit(kind, closer.end() if closer else len(self._line))
        if closer:
            self._frames.pop()
        return bool(closer)


def _scan_line(line: str, frames: _State) -> ScannedLine[_State]:
    return ScannedLine(create_cell_tokens(line), frames) if line.isspace() else _LineScanner(line, frames).scan()


class Typst(ScannedFormat):
    """A Typst document. Code, strings, raw text, math and block comments are not prose."""

    anchor_regex = r"\n\r?\n(?==+ \w)"
    inline_rules = _INLINE_RULES
    note_pattern = re.compile(_NOTE, re.S)

    def __init__(self) -> None:
        super().__init__(_scan_line, ())
