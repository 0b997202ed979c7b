"""Regular expressions for the lines of program output that appear in prose: logs, tracebacks and usage messages."""

from seqassist.engine.prose.segmentation.sentences import MONTH_ABBREVIATIONS

_TIME = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC| [AP]M)?"
_TIMESTAMP = (
    rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|\d\d?[/.]\d\d?[/.]\d{{4}},? "
    rf"|(?:{MONTH_ABBREVIATIONS}|May) +\d\d? |[IWEF]\d{{4}} )?{_TIME}"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d"
)
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL)"
_LEVEL_FIELD = rf"\[(?i:{_LEVEL}) *\]:?|{_LEVEL}(?::[\w.]+:|(?= +[^a-z\s]|  ))"
_LOG_FIELD = rf"(?:{_LEVEL_FIELD}|{_LEVEL}\b:?|\[[\w .:/-]{{1,40}}\]:?(?!\S)|(?:\S+ )?[\w./-]+\[\d+\]:|[-|](?!\S))"
LOG_PREFIX = (
    rf"(?:(?:{_TIMESTAMP}):?(?=\s)|\[(?:{_TIMESTAMP}| *\d+\.\d{{6}})\]|{_LEVEL_FIELD}|npm (?:ERR!|WARN))"
    rf"(?:\s*(?:{_LOG_FIELD}|{_TIMESTAMP}))*\s*"
)
DIAGNOSTIC = (
    r"(?:Caused by: |Uncaught |Exception in thread \S+ )?[\w.$]*(?:Error|Exception|Warning|Interrupt)(?:: |:?\s*$)"
    r"|(?:error|warning|fatal|panic|hint|remote)(?:\[\w+\])?: |[\w./\\-]+\.\w+:\d+(?::\d+)?: "
)
PYTHON_FRAME = r'File "[^"]+", line \d+'
STACK_FRAME = (
    rf"{PYTHON_FRAME}|at (?:async |new )?[\w.$<>/]+"
    r"(?: ?\([^()]*(?::\d+|Native Method|Unknown Source|<anonymous>)\)|\S*:\d+:\d+)\s*$"
    r"|at [A-Z]\w*(?:\.[\w<>`]++){2,}\([^()]*\)(?: in .*:line \d+)?\s*$|--> \S+:\d+:\d+\s*$"
    r"|\#\d+ +0x[\da-f]+ |\.\.\. \d+ more\s*$|from \S+:\d+:in |\S+\.go:\d+(?: \+0x[\da-f]+)?\s*$"
)
TRACEBACK_HEADER = r"Traceback \(most recent call last\):|goroutine \d+ \["
SHELL_COMMAND = r"\$ [a-z./~]"
# The label is prose, and the synopsis after it is not.
USAGE_LABEL = r"(?:[Uu]sage|USAGE|Synopsis|or):(?=\s+(?:[\w./$%{}()-]++\s+){1,4}(?:[\[<{]|--?\w|[A-Z_]{2,}\b))"
SYNOPSIS_CONTINUATION = r"\[--?\w|\{\w+,\w"
_OPTION = (
    r"--?[A-Za-z\d?][\w-]*+(?:\[=[^\]\s]+\]|[= ](?:<[^<>]+>|\[[^][]+\]|\{[^{}]+\}|[A-Z][A-Z_]*\b)|=\S+)?(?:\.\.\.)?"
)
LONG_OPTION_LINE = rf"(?=.*--){_OPTION}(?:, ?{_OPTION})*\s*$"  # its description is on the next line
OPTION_LABEL = rf"{_OPTION}(?:(?:, ?| ?\| ?| ){_OPTION})*(?:(?: [a-z]+)?(?:  |\t)|:\s| -{{1,2}}\s)\s*(?=\S)"
