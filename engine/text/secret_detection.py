"""Detects credentials in text from their labels and formats. It prefers false positives to false negatives."""

import re
from collections.abc import Iterator
from itertools import pairwise

from seqassist.engine.text.spans import Span, merge_spans

MAX_VALUE_DISTANCE_CHARACTERS = 1000  # From a label to the end of its value.

# Short labels must be whole parts of a name: `DB_PASS` and `dbPass`, but not `bypass` or `passed`.
_PASSWORD_LABEL = r"""(?: pass[ _-]?(?:word|wd|phrase|code)s?
    | (?:(?<![a-z])|(?-i:(?<=[a-z])(?=P))) (?:pass|pwd|pswd|pw|p/w|psk|pin) (?-i:(?![a-z]))
    | パス(?:ワード?|フレーズ|コード) | ﾊﾟｽﾜｰﾄﾞ | ｐａｓｓ(?:ｗｏｒｄ)? | ｐｗｄ?
    | 暗証番号 | 暗証 | 合い?言葉 | 暗号化?キー )"""
_LABEL = rf"""(?: {_PASSWORD_LABEL} | secret | token | credential | (?:api|access|private|auth|license)[_ -]?key
    | トークン | シークレット | 秘密鍵 | (?:api|アクセス|認証|ライセンス)[ ]?キー )"""
_SPACE = r"[ \t\u3000\xa0]"
_LABEL_END = rf"""[a-z0-9_]{{0,20}} ["'`*_\])）】」]{{0,4}} {_SPACE}{{0,40}}"""
_QUOTED = r"""(?: "[^"\n]{0,300}"? | '[^'\n]{0,300}'? | `[^`\n]{1,300}`? | 「[^」\n]{0,300}」? | “[^”\n]{0,300}”? )"""
_TYPE_ANNOTATION = r"(?: :?[ ]? [\w&'.\[\]|? ]{1,30}? [ ]? (?==[ ]?[bfr]?[\"']) )"
_HAS_SYMBOL = r"(?=[!-~]{0,200}[\d!@\#$%^&])"
# Every pattern below captures the secret in its last matched group, and is tried at each `_LABEL_PATTERN` match.
_LABEL_PATTERN = re.compile(rf"(?ix) (?=[acklpstパﾊｐ暗合トシ秘ア認ラ]) {_LABEL}")
# The expressions that follow a label are compiled on first use, because that would delay the server's start.
_LABELED_VALUE_REGEX = rf"""(?ix) {_LABEL} (?:
        {_LABEL_END} {_TYPE_ANNOTATION}? (?:=>|[:=：＝]=?|(?<=】)) (?:\*\*|__)? {_SPACE}*+ (?P<value> {_QUOTED} | \S+ )
      | (?: [ ]is:?[ ] | は、?{_SPACE}?[「『]? ) (?P<stated_value> {_HAS_SYMBOL}[!-~]+ )
    )"""
_ARGUMENT_PATTERN = re.compile(
    rf"""(?ix) (?=[:bi-]) (?:
        ://[^\s/:@]{{1,64}}:(?P<in_url>[^\s/]{{1,200}})@
      | \b(?:bearer|basic)[ ](?P<header>(?=\S{{0,200}}\d)[\w.=+/-]{{8,}})
      | (?<![\w-]) --?(?:[a-z]+-){{0,2}}(?:pass(?:word|wd|phrase)?|pwd|secret|token|api-key) [ ]
        (?P<option> {_QUOTED} | [^\s-]\S* )
      | (?<![\w-]) (?:-u[ ]?|--(?:proxy-)?user[ =]|--auth[ =]) ["']? [\w.@\\-]{{1,64}} [:%] (?P<user_option> \S+ )
      | \bidentified[ ](?:with[ ]\S{{1,40}}[ ])?by[ ] (?P<sql> {_QUOTED} )
    )"""
)
_SHORT_OPTION_PATTERN = re.compile(
    rf"""(?x) \b(?:mysql\w*|mariadb[\w-]*|mongo\w*|sshpass|sqlcmd|redis-cli|ldap\w+|login|7z|zip|unzip|unrar)\b
    [^\n]{{0,200}}? [ ]-(?:[pPw]|a(?=[ ])) [ ]? (?P<value> {_QUOTED} | [^\s-]\S* )"""
)

# Text that can be either a password or prose, as in "the password is swordfish" and "the password is required".
_REST_OF_SENTENCE = r"(?:(?![.!?][ ]|。)[^\n]){1,300}"
_POSSIBLE_VALUE_REGEXES = [
    rf"(?ix) {pattern}"
    for pattern in (
        rf"{_PASSWORD_LABEL} (?:{_LABEL_END}|[^\n.]{{0,60}}?) (?:[:=：＝|>\t→⇒]|[ ][-–—/][ ]) ([^\n]{{1,300}})",
        rf"""(?=pass[ _-]?[wpc]|p[ws]|secret|(?-i:PIN)|[a-z]+[ _-]?key) {_LABEL} [^\n.]{{0,80}}?
            (?:\b(?:is|was|are|be|now|(?<=word[ ])to|(?<=changed[ ])to|set[ ]to)\b|['’]s\b)
            \s* ({_REST_OF_SENTENCE})""",
        rf"{_PASSWORD_LABEL} [^\n]{{0,60}}? (?<![a-z]) ({_QUOTED})",
        rf"{_PASSWORD_LABEL} {_LABEL_END} [,(]? {_SPACE}? [bfr]? ({_QUOTED})",
        rf"(?![a-z]) {_LABEL} [^\n。]{{0,30}}? ([!-~！-～]{{4,}}{_REST_OF_SENTENCE}|[!-~！-～]{{4,}})",
        rf"(?![a-z]) {_PASSWORD_LABEL} は ([^\n。]{{1,30}}) (?:です|でした)",
        rf"{_PASSWORD_LABEL} {_LABEL_END} (?<=\s) (\S+(?={_SPACE}*(?:\n|\Z))(?<![a-z]\.) | (?-i:[A-Z])\S+)",
        # The value is on the next line that has a letter or digit, after any code fence.
        rf"""(?!pass\b(?!{_SPACE}*[:：=])) {_PASSWORD_LABEL} (?:{_LABEL_END}|[^\n.]{{0,60}}(?:[:：=]|です。?|通り。?))
            [^\w\n.]{{0,8}} \n (?:(?:```\w*|[^\w\n]*)\n){{0,4}} ([^\n]+)""",
    )
]
_VALUE_BEFORE_LABEL_PATTERN = re.compile(
    r"(?i)(?<![!-~])([!-~]++)(?: (?:as|is|for) (?:the|your|my|our)(?: \S+){0,2} |[ 」]?[がを])\Z"
)
_CELL_SEPARATOR_PATTERN = re.compile(r"[|\t,;]|(?<=\S)  ")
_MAX_HEADER_CELL_CHARACTERS = 30
_HEADER_RADIUS_CHARACTERS = 300  # Searched on each side of a label for the ends of its line.
_LOOKBEHIND_CHARACTERS = 80  # Searched for a value that precedes its label.
_PRIVATE_KEY_BLOCK_PATTERN = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END[^\n]*|\Z)", re.DOTALL)
_VENDOR_TOKEN_PATTERN = re.compile(
    r"\b(?:[sr]k[-_](?:live|test|proj|ant)[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w./+-]*"
)
_BASE64_RUN_PATTERN = re.compile(r"[A-Za-z0-9+/=_-]{16,}")
_ALPHANUMERIC_RUN_PATTERN = re.compile(r"[A-Za-z0-9]{12,}")


def _is_random_string(word: str) -> bool:
    """Return whether `word` alternates between digits, uppercase and lowercase more often than identifiers do."""
    classes = ["digit" if character.isdigit() else "upper" if character.isupper() else "lower" for character in word]
    # A capital that starts a lowercase word is not a transition.
    transition_count = sum(left != right and (left, right) != ("upper", "lower") for left, right in pairwise(classes))
    digit_count = classes.count("digit")
    return (
        transition_count >= 0.26 * len(word)
        or (transition_count >= 5 and digit_count > 0)
        or (len(word) >= 24 and digit_count >= 4)
    )


def find_secrets(text: str) -> Iterator[Span]:
    """Yield the spans of the credentials in `text`. The spans are unordered and can overlap."""
    for label in _LABEL_PATTERN.finditer(text):
        pattern = re.compile(_LABELED_VALUE_REGEX)
        if match := pattern.match(text, label.start(), label.end() + MAX_VALUE_DISTANCE_CHARACTERS):
            yield match.span(str(match.lastgroup))
    for pattern in (_ARGUMENT_PATTERN, _SHORT_OPTION_PATTERN):
        yield from (match.span(str(match.lastgroup)) for match in pattern.finditer(text))
    for pattern in (_PRIVATE_KEY_BLOCK_PATTERN, _VENDOR_TOKEN_PATTERN):
        yield from (match.span() for match in pattern.finditer(text))
    for run in _BASE64_RUN_PATTERN.finditer(text):
        if any(map(_is_random_string, _ALPHANUMERIC_RUN_PATTERN.findall(run[0]))):
            yield run.span()


def _find_table_body(text: str, label: re.Match[str]) -> Span:
    """Return the span of the rows below `label` if it is in a table header, or else an empty span."""
    search_start = max(0, label.start() - _HEADER_RADIUS_CHARACTERS)
    line_start = max(text.rfind("\n", search_start, label.start()) + 1, search_start)
    line_end = text.find("\n", label.end(), label.end() + _HEADER_RADIUS_CHARACTERS)
    header = text[line_start:line_end] if line_end >= 0 else ""
    separator = _CELL_SEPARATOR_PATTERN.search(header.strip())
    is_header = separator and max(map(len, _CELL_SEPARATOR_PATTERN.split(header))) <= _MAX_HEADER_CELL_CHARACTERS
    if not separator or not is_header:
        return 0, 0
    rows = re.compile(rf"(?:\n(?:[-=+ ]+(?=\n)|[^\n]*?{re.escape(separator[0])}[^\n]*))*").match(text, line_end)
    return rows.span() if rows else (0, 0)


def _find_possible_secrets(text: str) -> Iterator[Span]:
    """Yield the spans near a label that can be a secret, although most are prose."""
    table_end = 0
    for label in _LABEL_PATTERN.finditer(text):
        for pattern in map(re.compile, _POSSIBLE_VALUE_REGEXES):
            if match := pattern.match(text, label.start(), label.end() + MAX_VALUE_DISTANCE_CHARACTERS):
                yield match.span(1)
        prefix_start = max(0, label.start() - _LOOKBEHIND_CHARACTERS)
        if match := _VALUE_BEFORE_LABEL_PATTERN.search(text[prefix_start : label.start()]):
            yield prefix_start + match.start(1), prefix_start + match.end(1)
        if label.start() >= table_end:
            table_start, table_end = _find_table_body(text, label)
            if table_start < table_end:
                yield table_start, table_end


def remove_secrets(text: str) -> str:
    """Return `text`, which has LF line ends, with a line feed in place of each certain or possible secret."""
    segments = []
    segment_start = 0
    for start, end in merge_spans([*find_secrets(text), *_find_possible_secrets(text)], join_adjacent=False):
        segments.append(text[segment_start:start])
        segment_start = end
    return "\n".join([*segments, text[segment_start:]])
