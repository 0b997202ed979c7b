"""Matches line-initial markers and labels, such as bullets and documentation tags, without consuming any prose."""

from seqassist.engine.prose.positions.lines import BULLET
from seqassist.engine.prose.segmentation.inline_markup import BLOCK_TAGS

_BRACES = r"\{(?:[^{}]|\{[^{}]*\})*+\}"
_YARD_TYPE = r"\s+\[(?=[A-Z#:]|(?:nil|void|true|false|self|array|object|string|default)\b)(?:[^][]|\[\])*+\](?!\S)"
TAG_TYPE = rf"(?:\s+(?!\{{@){_BRACES}|{_YARD_TYPE})?+"  # `{@code null}` is part of the sentence
_SENTENCE_OPENER = (
    r"(?:A|An|The|This|That|If|When|Whenever|Unless|On|In|For|No|Not|Only|Also|Always|Never|Even|Except|Any"
    r"|Throws?|Thrown|Raises?|Raised|Fails?|Will|May)\s"
)
# The name after a tag is often omitted, so a word that starts a sentence must not match as the name.
_PROSE_WORD = r"(?:the|an|whether|if|when|A(?=\s+[a-z])|[A-Z][a-z]+,?(?=\s+(?!(?:the|an?)\s)[a-z]))\s"
_PARAMETER_NAME = rf"(?:\s+(?:\[[^][]*\](?!\S)|\S+(?=\s+-\s)|(?!{_PROSE_WORD}|(?:The|An|If|When|Whether)\s)\S+))?"
_EXCEPTION_NAME = (
    rf"\s+(?:{_BRACES}|\[[^][]*\]|\S+(?=\s+-\s)|(?!{_SENTENCE_OPENER})(?:"
    r"(?=\S*(?:[a-z][A-Z]|[A-Z]{2}[a-z]|\w(?:[_.]|::)\w\w|\\\w|Error|Exception))\S+"  # spelled as an identifier
    r"|[A-Z]\w*(?=\s+(?:[A-Z]|(?:if|when|unless)\s)|\s*$)))"
)
_LIST_MARKER = BULLET + r"\s*(?:\[[ xX]\]\s)?"
_BLOCK_MARKER = r"#{1,6}\s|\[(?:![A-Z]+\]|\^[\w-]+\]:)|\\item\b(?:\[[^]]*\])?"
_HTML_BLOCK_OPENER = rf"<(?:{BLOCK_TAGS})(?:\s[^<>]*)?>"
_XML_DOC_OPENER = r"<(?:example|item|description|term)>(?=\s*[<A-Z])"
_MARKERS = (
    _LIST_MARKER,
    _BLOCK_MARKER,
    _HTML_BLOCK_OPENER,
)
_TODO_LABEL = (
    r"(?:TODO|FIXME|XXX|HACK)(?:\([^()]*\))?(?::|(?!\S)(?!\s+(?:is|are|and|or|(?:item|comment|marker)s?|lists)\b))"
)
_NOTE_LABEL = r"(?:NOTE|BUG|SAFETY|WARNING|NB)(?:\([^()]*\))?:"
_SUBJECT_PREFIX = r"Subject:(?:\s*(?:Re|Fwd):)*|(?:feat|fix|docs|chore|refactor|perf|ci)(?:\([^()]*\))?!?:\s"
_TYPE_PARAMETER_TAG = rf"[@\\](?:tparam|template){TAG_TYPE}\s+(?!(?:The|the|An)\s)\S+"
_PHP_PARAMETER_TAG = r"@(?:param|property)\s+[^\s{]\S*\s+[&.]*\$[a-z_]\w*"  # PHP puts the type first
_PARAMETER_TAG = (
    r"[@\\](?:(?:t|yield|type)?param|typeParam|arg(?:ument)?|prop(?:erty)?|retval|attr|extra)(?:\[[\w, ]+\])?(?![\w-])"
    rf"{TAG_TYPE}{_PARAMETER_NAME}(?:{_YARD_TYPE})?"
)
_YARD_OPTION_TAG = rf"@option\s+\w+{TAG_TYPE}\s+\S+(?:\s+\([^()]*\))?|@yield\s+\[[^][]*\]"
_THROWS_TAG = rf"[@\\](?:throws?|raises?|exception)(?![\w-])(?:{_EXCEPTION_NAME})?"
_PHP_TYPE = r"\??(?:int|string|bool|float|array|void|mixed|self|static|\\\w+)\S*"
_RETURNS_TAG = rf"[@\\](?:returns?|yields?|yieldreturn)(?![\w-]){TAG_TYPE}(?:\s+{_PHP_TYPE}(?=\s+[A-Z]|\s*$))?"
_DESCRIPTION_TAG = (
    r"(?:@(?:brief|details|note|todo|deprecated|remarks|description|summary|file(?:overview)?)|\\brief)(?![\w-])"
)
_RST_FIELD = r":(?!returns? [A-Za-z]+ [a-z]+ )\w[\w .*\[\],-]*:(?=\s)"
_RST_DIRECTIVE = r"\.\. (?:(?:version[\w-]+|deprecated)::(?: \d[\d.]*)?|[\w-]+::|\[[\w#*]+\])"
_LABELS = (
    _TODO_LABEL,
    _NOTE_LABEL,
    _SUBJECT_PREFIX,
    _TYPE_PARAMETER_TAG,
    _PHP_PARAMETER_TAG,
    _PARAMETER_TAG,
    _YARD_OPTION_TAG,
    _THROWS_TAG,
    _RETURNS_TAG,
    _DESCRIPTION_TAG,
    _XML_DOC_OPENER,
    _RST_FIELD,
    _RST_DIRECTIVE,
    _HTML_BLOCK_OPENER,
)
# Markers must precede labels: after a label, `#` and `*` are part of the text.
LABEL = rf"(?:(?:{'|'.join(_MARKERS)})\s*)*(?:(?:{'|'.join(_LABELS)})\s*(?:-\s+(?!\d))?)*"
