"""The classes of LaTeX commands, and the inline rules that follow from them."""

from functools import reduce

# The content of a group whose braces are nested at most four deep.
ARGUMENT = reduce(lambda inner, _: rf"(?:[^{{}}\\]|\\.|\{{{inner}\}})*+", range(4), r"(?:[^{}\\]|\\.)*+")
OPTIONS = r"\*?(?:\[[^][]*\]|<[^<>]*>)*+"
TITLE_COMMANDS = r"(?:sub){0,2}(?:section|paragraph|title|caption)|chapter|part|frame(?:sub)?title"
NOTE_COMMANDS = r"(?:foot|end|side|margin)note(?:text)?|marginpar|thanks|todo|fixme|fx(?:note|warning|error)|note"
STYLE_COMMANDS = (
    r"emph|text(?:bf|it|sc|sl|sf|rm|up|md|normal)?|underline|uline|sout|hl|[mf]box|alert|structure|enquote"
    r"|(?:text)?quote"
)
KEYED_STYLE_COMMANDS = "href|textcolor|colorbox|hyperlink|foreignlanguage"  # a key precedes the text
CODE_COMMANDS = (
    r"texttt|lstinline|url|nolinkurl|path|code|(?:eq|auto|page|name|[cCvV](?:page)?)?ref|[Gg]ls\w*|[Aa]c[slfp]?"
    r"|[Cc]ite(?:t|alt|author|year|title|A|NP)|[Tt]extcites?|newcite|ensuremath"
)
HIDDEN_COMMANDS = r"[A-Za-z]*[Cc]ite[A-Za-z]*|label|index|[hv]space|glsadd|nomenclature|[hv]?phantom|color"
VERBATIM = r"\\(?:[vV]erb\*?|lstinline(?:\[[^][]*\])?|mintinline\{\w+\})(?P<mark>[^\w\s{\[])(?P<code>.+?)(?P=mark)"
NOTE = rf"\\(?:{NOTE_COMMANDS}){OPTIONS}\{{(?P<note>{ARGUMENT})\}}"
PROSE_ARGUMENT_START = r"(?=(?:[^\s{}=]+\s+){2}[^{}=])"  # three words, so not a key or a list of options

_SWITCHES = (
    r"noindent|centering|xspace|protect|relax|[hv]fill|footnotemark|em|bf|it|tt|sc|rm|sf|tiny|small|[lL]arge|LARGE|[hH]uge"
    r"|(?:normal|footnote|script)size|bfseries|(?:it|sc|sl|up)shape|(?:tt|sf|rm)family|(?:no)?linebreak|allowbreak"
)
_DIMENSION = r"-?[\d.]++\s?(?:p[tc]|e[mx]|[cm]m|in|[bs]p|mu|fil{1,3}|\\[A-Za-z]+)(?![A-Za-z])"
_LENGTH_ASSIGNMENT = (  # TeX's own syntax, without braces
    rf"\\[a-z]*(?:skip|kern|indent|sep|width|height)\s*+=?\s*+{_DIMENSION}(?:\s*+(?:plus|minus)\s*+{_DIMENSION})*+"
)
_ANY_ARGUMENTS = rf"(?:\[[^][]*\]|\{{{ARGUMENT}\}})*+"
_FLAT_TEXT = r"(?P<text>[^{}]+)"
_PAIR_RULES = (
    rf"\\(?:{STYLE_COMMANDS}|hyperref){OPTIONS}\{{{_FLAT_TEXT}\}}",
    rf"\\(?:{KEYED_STYLE_COMMANDS}){OPTIONS}\{{[^{{}}]*\}}\{{{_FLAT_TEXT}\}}",
    rf"\\[A-Za-z]++{OPTIONS}\{{{PROSE_ARGUMENT_START}{_FLAT_TEXT}\}}(?!\{{)",
    rf"(?<![A-Za-z0-9_\]}}*])\{{(?:\\(?:{_SWITCHES})\b\s*|\\color\{{\w+\}}\s*)*+{_FLAT_TEXT}\}}",
)
_TEXT_COMMAND = rf"(?:{STYLE_COMMANDS}|{KEYED_STYLE_COMMANDS}|hyperref|{_SWITCHES})\b"
LATEX_RULES = (
    VERBATIM,
    rf"(?P<break>\\\\{OPTIONS}|\\newline\b)",
    rf"[~\s]?{NOTE.replace('?P<note>', '?:')}",
    r"\\(?P<literal>[%&$#_{}])",
    rf"\\(?:{CODE_COMMANDS}){OPTIONS}\{{(?P<code>(?!\}}){ARGUMENT})\}}",
    r"(?<!\\)\$(?P<code>(?:[^$\\]|\\.)++)\$",
    r"\\\((?P<code>.{1,1000}?)\\\)",
    rf"[~\s]?\\(?:[A-Za-z]*cites(?:\([^()]*\))*{_ANY_ARGUMENTS}|(?:{HIDDEN_COMMANDS}){OPTIONS}\{{{ARGUMENT}\}})",
    _LENGTH_ASSIGNMENT,
    r"(?P<symbol>\\[ ,])",
    r"""(?P<token>(?<![A-Za-z])[A-Za-z]*+(?:(?:\{\\['`^"~=.][A-Za-z]\}|\\['`^"~=.](?:\{\\?[A-Za-z]\}|[A-Za-z])"""
    r"|\\[cvuH]\{[A-Za-z]\})[A-Za-z]*+)++)",  # a word with accents
    r"\\(?P<literal>[A-Za-z]*TeXe?)(?:\{\}|(?![A-Za-z]))",
    rf"(?P<token>\\(?!{_TEXT_COMMAND})[A-Za-z]++(?:\{{\}}|(?![*\[{{])))",  # without an argument, usually a name
    rf"\\(?!{_TEXT_COMMAND})[A-Za-z]++{OPTIONS}\{{(?!{PROSE_ARGUMENT_START})(?P<code>(?!\}}){ARGUMENT})\}}(?!\{{)",
    rf"(?P<token>\\(?!{_TEXT_COMMAND})[A-Za-z]++{OPTIONS}\{{{ARGUMENT}\}}(?=\{{){_ANY_ARGUMENTS})",
    *_PAIR_RULES * 3,  # innermost first
    rf"\\[A-Za-z]++{OPTIONS}|\\[^A-Za-z\0]|[{{}}]",
    r"(?P<symbol>~|``?|''|---?)",
)
