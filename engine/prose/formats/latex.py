"""Finds the prose in LaTeX: body text, titles, table cells, notes and comments."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from seqassist.engine.prose.formats import latex_markup
from seqassist.engine.prose.formats.latex_markup import ARGUMENT, OPTIONS
from seqassist.engine.prose.formats.scanned_format import ScannedFormat
from seqassist.engine.prose.positions.line_scanner import ScannedLine, Token, TokenKind, create_cell_tokens

_MAX_GROUP_DEPTH = 64
_CODE_ENVIRONMENT_PATTERN = re.compile(
    r"(?:\w*[Vv]erbatim\w*|lstlisting|minted|\w*code|alltt|algorithmic|comment|filecontents|\w*picture|tikzcd|axis"
    r"|thebibliography|CCSXML|equation|(?:fl|x+)?align(?:at)?|gather|multline|(?:IEEE)?eqnarray|(?:display|d)?math)\*?"
)
_DECLARATIONS = (
    r"documentclass|usepackage|RequirePackage|(?:re)?new(?!line|cite)[a-z]+|provide[a-z]+|(?:Declare|New|Renew)[A-Za-z]+"
    r"|[egx]?def|let|input|include[a-z]*|lstinputlisting|inputminted|bibliography[a-z]*|addbibresource|print[a-z]+"
    r"|make[a-z]+|set[a-z]+|addto[a-z]+|addcontentsline|[a-z]+set(?:up)?|use[a-z]+|define[a-z]+|(?:this)?pagestyle"
    r"|tableofcontents|listof[a-z]+|appendix|(?:front|main|back)matter|clear[a-z]*page|pagebreak|(?:small|med|big)skip"
    r"|[hc]line|(?:top|c?mid|bottom)rule|par|pause|author|date|institute|affiliation|email|bibitem|end"
)
_INLINE_COMMANDS = "|".join(
    (latex_markup.STYLE_COMMANDS, latex_markup.KEYED_STYLE_COMMANDS, latex_markup.NOTE_COMMANDS, "item|begin")
)
_COMMAND_LINE_PATTERN = re.compile(  # commands whose arguments are not text, or the start of such an argument
    rf"(?:\s*+\\(?!(?:{_INLINE_COMMANDS}|{latex_markup.TITLE_COMMANDS})\b)[A-Za-z@]++{OPTIONS}"
    rf"(?:\{{(?!{latex_markup.PROSE_ARGUMENT_START}){ARGUMENT}\}}{OPTIONS})*+)++\{{?\s*(?:%|$)"
)
_TEXT_TOKEN_PATTERN = re.compile(
    rf"(?P<verbatim>{latex_markup.VERBATIM}|\\verb\W.*)"
    r"|(?P<text>[^\\{}$%&]+|\\[%&$#_{}])"
    r"|(?P<comment>%+)"
    r"|(?P<begin>\\begin\s*\{(?P<environment>[^{}]*)\})"
    r"|(?P<display>\\\[|\$\$)|(?P<math>\$|\\\()"
    rf"|(?P<title>\\(?:{latex_markup.TITLE_COMMANDS}){OPTIONS}\s*\{{|\\multi(?:column|row)(?:\{{{ARGUMENT}\}}){{2}}\{{)"
    rf"|(?P<separator>&|\\item\b{OPTIONS})"
    rf"|(?P<row>\\\\{OPTIONS})"
    rf"|(?P<declaration>\\(?P<name>{_DECLARATIONS})(?![A-Za-z])(?:\*|\s*=?\\[A-Za-z@]+|#\d|\([lr]+\))*)"
    rf"|(?P<key>\\(?:{latex_markup.CODE_COMMANDS}|{latex_markup.HIDDEN_COMMANDS}|{latex_markup.KEYED_STYLE_COMMANDS})"
    rf"{OPTIONS}\{{(?:{ARGUMENT}\}}|(?P<unclosed>)))"
    rf"|(?P<open>\{{)|(?P<close>\}})|(?P<command>\\[A-Za-z]+{OPTIONS}|\\.?)"
)
_CODE_TOKEN_PATTERN = re.compile(r"(?s)[^\\{}\[\]%]+|\\.?|.")
_TABLE_ENVIRONMENT_PATTERN = re.compile(r"tabu|table|tblr")
_TITLED_ENVIRONMENT_PATTERN = re.compile(r"frame|\w*block")
_TITLE_OPENER_PATTERN = re.compile(rf"{OPTIONS}\{{")
_THEOREM_ENVIRONMENT_PATTERN = re.compile(r"(?:theorem|lemma|corollary|proposition|definition|example|remark|proof)\*?")
_TEXT_OPTION_PATTERN = re.compile(  # not a counter or a list of keys
    r"\[(?!\(?[ivx]+\W)(?=[^][]*(?:[a-z]{3}|[^\0-~]))[^][{}$=\\%&]++\]"
)
_SENTENCE_CONTINUATION_PATTERN = re.compile(r"[a-z,~]\s*$")


class _Group(Enum):
    """An open group."""

    TEXT = auto()
    TITLE = auto()
    KEY = auto()  # an argument inside a paragraph that is not text
    CODE = auto()
    OPTIONS = auto()  # in square brackets


@dataclass(frozen=True)
class _State:
    """The open `groups`, and the `closer` of the open math or code environment, whose tokens are of `closer_kind`."""

    groups: tuple[_Group, ...] = ()
    closer: str = ""
    closer_kind: TokenKind = TokenKind.BOUNDARY
    in_preamble: bool = False
    in_table: bool = False
    in_sentence: bool = field(default=False, compare=False)


class _LineScanner:
    """Scans `line` from `state`."""

    def __init__(self, line: str, state: _State) -> None:
        self._line = line
        self._tokens: list[Token] = []
        self._position = 0
        self._groups = state.groups
        self._closer = state.closer
        self._closer_kind = state.closer_kind
        self._in_preamble = state.in_preamble
        self._in_table = state.in_table
        self._takes_arguments = False  # the preceding command's arguments are not text
        self._is_command_line = not state.in_sentence and bool(_COMMAND_LINE_PATTERN.match(line))

    def scan(self) -> ScannedLine[_State]:
        """Return the tokens of the line and the state after it."""
        while self._position < len(self._line):
            self._groups = self._groups[-_MAX_GROUP_DEPTH:]
            if self._closer:
                self._scan_environment()
            elif self._groups and self._groups[-1] not in (_Group.TEXT, _Group.TITLE):
                self._scan_code()
            elif self._takes_arguments and self._line[self._position] in "[{":
                self._groups += (_Group.CODE if self._line[self._position] == "{" else _Group.OPTIONS,)
                self._emit(TokenKind.BOUNDARY, self._position + 1)
            else:
                self._scan_text()
        in_sentence = self._tokens[-1].kind == TokenKind.TEXT and bool(
            _SENTENCE_CONTINUATION_PATTERN.search(self._line[-4:])
        )
        state = _State(self._groups, self._closer, self._closer_kind, self._in_preamble, self._in_table, in_sentence)
        return ScannedLine(self._tokens, state)

    def _emit(self, kind: TokenKind, end: int) -> None:
        is_code = self._is_command_line or (self._in_preamble and _Group.TITLE not in self._groups)
        self._tokens.append(
            Token(TokenKind.BOUNDARY if is_code and kind != TokenKind.COMMENT else kind, self._position, end)
        )
        self._position = end

    def _scan_environment(self) -> None:
        pattern = re.compile(r"(?<!\\)\$" if self._closer == "$" else re.escape(self._closer))
        closer = pattern.search(self._line, self._position)
        self._emit(self._closer_kind, closer.end() if closer else len(self._line))
        if closer:
            self._closer = ""
            self._closer_kind = TokenKind.BOUNDARY

    def _scan_code(self) -> None:
        token = _CODE_TOKEN_PATTERN.match(self._line, self._position)
        assert token  # the pattern matches any character
        group = self._groups[-1]
        if token[0] == "%" and group != _Group.KEY:
            self._scan_comment(token.end())
            return
        if token[0] == "{":
            self._groups += (_Group.KEY if group == _Group.KEY else _Group.CODE,)
        elif token[0] == ("]" if group == _Group.OPTIONS else "}"):
            self._groups = self._groups[:-1]
            self._takes_arguments = group != _Group.KEY
        self._emit(TokenKind.INLINE if group == _Group.KEY else TokenKind.BOUNDARY, token.end())

    def _scan_comment(self, text_start: int) -> None:
        self._position = text_start
        is_code = self._line[text_start:].lstrip().startswith(("!", "-*-", "\\", "arara:", "chktex"))
        self._emit(TokenKind.BOUNDARY if is_code and not self._tokens else TokenKind.COMMENT, len(self._line))

    def _scan_text(self) -> None:
        token = _TEXT_TOKEN_PATTERN.match(self._line, self._position)
        assert token  # the pattern matches any character
        self._takes_arguments = False
        kind = TokenKind.BOUNDARY
        end = token.end()
        match token.lastgroup:
            case "text":
                kind = TokenKind.TEXT
            case "comment":
                self._scan_comment(end)
                return
            case "begin":
                end = self._open_environment(token["environment"], end)
            case "separator" if token[0].startswith(r"\item["):
                end = max(end, self._scan_text_option(token.start() + len(r"\item")))
            case "display":
                self._closer = token[0].replace("[", "]")
            case "math":
                kind = TokenKind.INLINE
                self._closer = token[0].replace("(", ")")
                self._closer_kind = kind
            case "title":
                self._groups += (_Group.TITLE,)
            case "row":
                kind = TokenKind.BOUNDARY if self._in_table or self._line[end:].isspace() else TokenKind.INLINE
            case "declaration":
                self._takes_arguments = True
                self._in_preamble |= token["name"] == "documentclass"
                self._in_table &= not (token["name"] == "end" and _TABLE_ENVIRONMENT_PATTERN.search(self._line, end))
            case "open":
                kind = TokenKind.INLINE
                self._groups += (_Group.CODE if self._is_command_line else _Group.TEXT,)
            case "close":
                kind = TokenKind.INLINE if self._groups[-1:] == (_Group.TEXT,) else TokenKind.BOUNDARY
                self._groups = self._groups[:-1]
            case "key" | "verbatim" | "command":
                kind = TokenKind.INLINE
                self._groups += () if token["unclosed"] is None else (_Group.KEY,)
        self._emit(kind, end)

    def _scan_text_option(self, start: int) -> int:
        """Emit the optional argument at `start` if it is text, and return its end, or else `start`."""
        option = _TEXT_OPTION_PATTERN.match(self._line, start)
        if not option:
            return start
        self._emit(TokenKind.BOUNDARY, start + 1)
        self._emit(TokenKind.TEXT, option.end() - 1)
        return option.end()

    def _open_environment(self, name: str, end: int) -> int:
        """Open the environment `name`, whose `begin` command ends at `end`, and return the end of its token."""
        self._in_preamble &= name != "document"
        self._in_table |= bool(_TABLE_ENVIRONMENT_PATTERN.search(name))
        if _CODE_ENVIRONMENT_PATTERN.fullmatch(name):
            self._closer = rf"\end{{{name}}}"
        elif _TITLED_ENVIRONMENT_PATTERN.fullmatch(name) and (opener := _TITLE_OPENER_PATTERN.match(self._line, end)):
            self._groups += (_Group.TITLE,)
            return opener.end()
        elif _THEOREM_ENVIRONMENT_PATTERN.fullmatch(name):
            self._takes_arguments = True
            return self._scan_text_option(end)
        else:
            self._takes_arguments = True
        return end


def _scan_line(line: str, state: _State) -> ScannedLine[_State]:
    if not line.isspace():
        return _LineScanner(line, state).scan()
    # A blank line ends inline math and a key, so that an unclosed one affects only its paragraph.
    closer = state.closer if state.closer_kind == TokenKind.BOUNDARY else ""
    groups = tuple(group for group in state.groups if group != _Group.KEY)
    return ScannedLine(
        create_cell_tokens(line), _State(groups, closer, TokenKind.BOUNDARY, state.in_preamble, state.in_table)
    )


class Latex(ScannedFormat):
    """A LaTeX document. The preamble, definitions, math, code and the keys of commands are not prose."""

    anchor_regex = r"\n\r?\n"
    inline_rules = latex_markup.LATEX_RULES
    note_pattern = re.compile(latex_markup.NOTE, re.S)

    def __init__(self) -> None:
        super().__init__(_scan_line, _State())
