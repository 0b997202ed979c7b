"""Recognizes the comment lines that a tool reads, or that are code."""

import re

_LINTER = (
    r"ruff|mypy|pyright|pytype|pylint|flake8|isort|yapf|fmt|ty|pyrefly|rubocop|swiftlint|swiftformat|phpcs"
    r"|tslint|revive|lint|checkov|tfsec|trivy|codespell|c[sS]pell|spell-checker|yaml-language-server|renovate|skipcq"
    r"|CHECKSTYLE|luacheck|stylua|cython|distutils|doctest|numpydoc|gitleaks|rumdl"
    r"|zizmor|autopep8|zig fmt|sourcery skip"
)
_DIRECTIVES = (
    rf"(?:{_LINTER}) ?:|(?i:noqa|nosec|nosemgrep|nolint\w*|nosonar|nopmd|noinspection)\b|(?:IWYU )?pragma:",
    r"pragma (?:once|mark|warning|omp|GCC)\b|standard:(?:dis|en)able|(?:end )?namespace(?: \S*[^\s.])?\s*$",
    r"[a-z][\w-]*:(?:disable|enable|ignore|skip|off|on)\b|:reek:|changeset \S+:\S|no critic\b",
    r"(?:kics-scan|purgecss(?: start| end)?) ignore|coverity\[|@diagnostic (?:dis|en)able",
    r"type: ?(?:ignore|\(.*\) ->|[\w.]+(?:\[.*\])?\s*$)|pyre-\w+|typed: \w+\s*$|frozen_string_literal:|:\w+:\s*$",
    r"(?:eslint|oxlint|stylelint|markdownlint|prettier|biome|deno-lint|deno-fmt|dprint|tflint|cppcheck|ktlint)-[a-z]",
    r"""eslint ["'\w/@-]+:|(?:jshint|jslint) \w+|ignore(?:_for_file)?: \w+_""",
    r"globals? (?=.*[A-Z$_:])[\w$:]+(?:, ?[\w$:]+)*\s*$",
    r"@(?:ts-|flow\b|jsx|formatter:|(?:phpstan|psalm)-|codingStandards|vite-|__PURE__)|\$Flow\w+|webpack[A-Z]\w+:",
    r"(?:istanbul|c8|v8|hadolint) ignore|yamllint (?:dis|en)able|ReSharper (?:disable|restore)|[LG]COVR?_EXCL_",
    r"shellcheck (?:\w+=|disable)|clang-format o[nf]|\*INDENT-O|(?i:fall ?-?(?:through|thru))\W*$|NOTREACHED",
    r"go:\w|\+build |\+[a-z][\w.-]*(?:[:=]\S|\s*$)|\+(?:goose|migrate) |migrate:|name: \w+ :\w|#cgo ",
    r"export [a-z]*[A-Z_]\w*\s*$",
    r"Code generated .* DO NOT EDIT|(?:syntax|escape|check)=|source(?:Mapping)?URL=|<reference ",
    r"(?:SBATCH|PBS|Requires) -|=(?:over|back|pod|cut|encoding)\b",
    r"-\*-|(?:en)?coding[:=]|vim?: ?(?:set? |\w+=)|%%|#?(?:end)?region(?:\s*$| [A-Z])",
    r"SPDX-|(?:Copyright|COPYRIGHT):? (?:\([cC]\)|©|\d{4})|(?:©|\([cC]\)) ?\d{4}|Licen[cs]e: |\$Id\b",
)
_TOOL_DIRECTIVE = "|".join(_DIRECTIVES)
_DIRECTIVE_PATTERN = re.compile(rf"\s*(?:{_TOOL_DIRECTIVE})")
_TRAILING_DIRECTIVE_PATTERN = re.compile(rf"\s(?:#|//) ?(?:{_TOOL_DIRECTIVE})|\s(?:NOLINT|NOSONAR|noqa:|-\*-)")

_NAME = r"[A-Za-z_$@*][\w$]*+(?:(?:\.|->|::)[\w$]++|\[[^][]*\])*+"
_STATEMENTS = (
    rf"(?:(?:export|local|const|let|var|val|mut|my) )*{_NAME}(?:, {_NAME})*(?:: \S+)? ?(?:[-+*/|&:]|\?\?)?=(?!=)",
    rf"(?:(?:await|return|raise|throw|throw new|new|yield|defer|go|assert) )?{_NAME}!?\((?:.*[);{{,])?(?<!\(\),)\s*$",
    r"(?:if|elif|while|with|except|(?:async )?def|class) "
    r"(?=.*[^A-Za-z ,'-].*:|\S+:|not \S+:|\S+ (?:in|is|as) \S+:).*:\s*$",
    r"for \(?\w+(?:, \w+)*\)? in \S.*:\s*$|(?:else|try|finally|except):\s*$|(?:pass|break|continue|fi|esac);?\s*$",
    r"import [\w.]+(?:(?:,| as) [\w.]+)*;?\s*$|from [\w.]+ import \S|import .*['\"];?\s*$|require ['\"]",
    r"return(?: (?:None|True|False|nil|null|true|false|err|-?\d+|\w*[_.\[]\w\S*(?<![.,])|\S+;))?\s*$(?<!return\n)",
    r".*(?:\{|\};?|\S\(.*\);|; (?:then|do))\s*$(?<=[^}]\n)|\}|(?:use|using|package|int|goto) \S+;\s*$|if \(.*\)\s*$",
    r"#\s?(?:include ?[<\"]|define [A-Z_]|ifn?def |endif\b)|(?:echo|printf?|puts) [\"'$]|(?:SELECT|INSERT|DROP) \S+ ",
    r"(?:sudo |rm -|set -|cd [/~$.]|mkdir -|curl -|chmod \S*[+\d])",
    rf"{_NAME} <- \S|{_NAME}(?:\+\+|--);|(?:assert|del) (?:not )?\w*(?:[_.\[(]\w|\w [=!<>]=)",
    r"return .*[-+*/&|?] \S+;\s*$",
    r"\.\w+\(.*\)[;,]?\s*$|#!?\[\w.*\]\s*$|@\w+(?:\.\w+)+(?:\(.*\))?\s*$|\S+ do \|[\w, ]+\|\s*$",
    r"(?:if|elseif|while) .*(?:[<>=] |\w[(.]\w).* (?:then|do)\s*$|[a-z-]+: (?:\S+|[-#\d].*);\s*$",
)
# These are code even if they contain three plain words in a row.
_KEYWORD_STATEMENTS = (
    r"(?:(?:public|private|protected|static|final|const|unsigned|readonly) )*[\w:<>\[\]]+ [*&]*\w+ = "
    r"(?!.*(?: [a-z]+){3}).*;\s*$",
    r"(?:FROM|WHERE|(?:ORDER|GROUP) BY|(?:LEFT |INNER )?JOIN) [a-z][\w.]*(?:;?\s*$|,| [=<>!A-Z])",
    r"(?:git|docker|kubectl|npm|pip3?|cargo|apt-get|brew|helm) (?:[a-z-]+ ){1,2}--?[a-z](?!.*(?: [a-z]+){3}\s).*[^.]\n",
)
_STATEMENT_PATTERN = re.compile(rf"\s*(?:{'|'.join(_STATEMENTS)})")
_KEYWORD_STATEMENT_PATTERN = re.compile(rf"\s*(?:{'|'.join(_KEYWORD_STATEMENTS)})")
_NON_PROSE_PATTERN = re.compile(r""""[^"]*"|(?<!\w)'[^']*'|\s(?:#|//).*|\b(?:for|in|is|not|if|else|and|or|as)\b""")
_PROSE_PATTERN = re.compile(  # three plain words in a row
    r"(?<![\w.$-])(?!(?:const|let|export|pub|public|private|static)\b)[A-Za-z]+(?: [a-z]+){2}[ .,\n]"
)
_MAX_CODE_LINE_CHARACTERS = 300


def is_tool_directive(line: str) -> bool:
    """Return whether the comment `line`, without its marker, is read by a tool or is a licence identifier."""
    return bool(_DIRECTIVE_PATTERN.match(line))


def find_trailing_directive(line: str) -> int | None:
    """Return the index of a tool directive that follows the prose of the comment `line`, or None."""
    match = _TRAILING_DIRECTIVE_PATTERN.search(line)
    return match.start() if match else None


def is_code_statement(line: str) -> bool:
    """Return whether the comment `line`, without its marker, is commented-out code."""
    line = line.rstrip() + "\n"
    if len(line) > _MAX_CODE_LINE_CHARACTERS or "{@" in line:
        return False
    if _STATEMENT_PATTERN.match(line) and not _PROSE_PATTERN.search(_NON_PROSE_PATTERN.sub("_", line)):
        return True
    return bool(_KEYWORD_STATEMENT_PATTERN.match(line))
