"""Converts times and dates to single literals: "a quarter to five" is 4:45, and "3pm PST" is 午後3時(PST).

Given the separate words, the model drops the time zone, and reads "a quarter" as a duration and 12/5 as two times.
"""

import re
from collections.abc import Iterator

from seqassist.engine.text.lexicon import CARDINALS
from seqassist.engine.translation.preprocessing.number_parser import NumericPhrase

_MINUTES_BY_WORD = {"five": 5, "ten": 10, "quarter": 15, "twenty": 20, "twenty-five": 25, "half": 30}
_HOUR_BY_WORD = {word: value for word, value in CARDINALS.items() if 1 <= value <= 12}
_HOUR_BY_WORD |= {str(value): value for value in _HOUR_BY_WORD.values()}
_TIME_PATTERN = re.compile(
    rf"(?ai)(?<![\w-])(?:a\s+(?=quarter))?(?P<minutes>{'|'.join(_MINUTES_BY_WORD)})\s+(?P<direction>past|to)\s+"
    rf"(?P<hour>{'|'.join(_HOUR_BY_WORD)})(?![\w-]|[.,:]\d)"
)
# "Five to ten" is usually a range, "ten to one" a ratio, and "a quarter to one half" a fraction.
_FOLLOWING_CUE_PATTERN = re.compile(
    r"(?i)\s*(?:$|[.,;!?)]|(?:[ap]\.?m|in the|at night|on|today|tonight|tomorrow|now)\b)"
)
_PRECEDING_CUE_PATTERN = re.compile(r"(?i)\b(?:at|it['’]s|it is|it was|until|till)\s+\Z")

_ZONE_REGEX = (
    r"(?:UTC|GMT)(?: ?[-+−]\d\d?(?::?\d\d)?)?|[PMCE][SD]?T|[CEW]ES?T|A[CEW][SD]?T|(?:AK|NZ|[AHN])[SD]T|[BIJK]ST"
    r"|SGT|HKT|PHT|ICT|WIB|MSK|BRT|SAST|AoE|(?:[pce][sd]t|utc|gmt|jst|cet)"
    r"|(?:US )?(?:Pacific|Mountain|Central(?: European)?|Eastern)(?: (?:Standard|Daylight))?(?: [Tt]ime|(?! [A-Z]))"
    r"|(?:Africa|America|Asia|Australia|Europe|Pacific)/[A-Z][A-Za-z_]+"
)
_HOUR_REGEX = r"(?:1[0-2]|0?[1-9])"
_MINUTES_REGEX = r"(?::[0-5]\d){1,2}"
_CLOCK_TIME_PATTERN = re.compile(
    rf"(?<![\w$])(?<!\d[.,:])(?:"
    rf"(?:(?P<first_hour>{_HOUR_REGEX})(?P<first_minutes>{_MINUTES_REGEX})?[-–])?"
    rf"(?P<hour>{_HOUR_REGEX}|(?i:{'|'.join(filter(str.isalpha, _HOUR_BY_WORD))})(?=\s))"
    rf"(?P<minutes>{_MINUTES_REGEX}|\.[0-5]\d)?\s?(?P<period>[AaPp])(?:[Mm]\b|\.[Mm]\b(?:\.(?!\Z))?)"
    rf"|(?P<digits>(?:[0-2]?\d{_MINUTES_REGEX}[-–])?[0-2]?\d{_MINUTES_REGEX})|(?P<name>[Nn]oon|[Mm]idnight))"
    rf"(?:\s?(?P<parenthesis>\()?(?P<zone>{_ZONE_REGEX})(?(parenthesis)\)|(?!\w)))?",
    re.ASCII,
)
_JAPANESE_BY_TIME_NAME = {"noon": "正午", "midnight": "深夜0時"}
_MONTH_REGEX = _HOUR_REGEX
_DAY_REGEX = r"(?:[12]\d|3[01]|0?[1-9])"
_MONTH_AND_DAY_REGEX = rf"(?:{_MONTH_REGEX}/{_DAY_REGEX}|{_DAY_REGEX}/{_MONTH_REGEX})"
_DATE_PATTERN = re.compile(
    rf"(?<![\w/])(?<!\d[.,:])(?P<leading_year>\d{{4}}/)?{_MONTH_AND_DAY_REGEX}(?P<trailing_year>/(?:\d\d){{1,2}})?"
    r"(?![\w/]|[.,:]\d)",
    re.ASCII,
)
_DATE_CUE_PATTERN = re.compile(
    r"(?i)\b(?:on|by|until|till|due|before|after|since|from|to|through|thru|between|for|is|starting|effective"
    r"|as of|out|off|deadline|date|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)[.,:]?\s+\(?\Z|\d/\d\d?\s?[-–]\s?\Z"
)
_TIME_CUE_PATTERN = re.compile(r",?\s+(?:at\s+)?\d|\s?[-–]\s?\d\d?/\d")


def _is_time_of_day(text: str, match: re.Match[str], minutes: int, hour: int) -> bool:
    if match["direction"].lower() == "past":
        return True
    if not _FOLLOWING_CUE_PATTERN.match(text, match.end()):
        return False
    has_preceding_cue = bool(_PRECEDING_CUE_PATTERN.search(text, max(0, match.start() - 12), match.start()))
    return minutes == 15 or (has_preceding_cue and 1 < hour < minutes < 30)


def find_times(text: str) -> Iterator[NumericPhrase]:
    """Yield the spelled-out times of day in `text`."""
    for match in _TIME_PATTERN.finditer(text):
        minutes = _MINUTES_BY_WORD[match["minutes"].lower()]
        hour = _HOUR_BY_WORD[match["hour"].lower()]
        if not _is_time_of_day(text, match, minutes, hour):
            continue
        if match["direction"].lower() == "to":
            minutes = 60 - minutes
            hour = hour - 1 or 12
        yield NumericPhrase(*match.span(), f"{hour}:{minutes:02}")


def _format_hour(hour: int, minutes: str | None) -> str:
    return f"{hour}{minutes.replace('.', ':') if minutes else '時'}"


def _format_twelve_hour_time(match: re.Match[str]) -> str:
    # Japanese readers disagree on whether 午前12時 is noon or midnight, so the hour 12 is written as 0.
    hour = _HOUR_BY_WORD[match["hour"].lower().lstrip("0")] % 12
    period = "午前" if match["period"] in "Aa" else "午後"
    time = _format_hour(hour, match["minutes"])
    if not match["first_hour"]:
        return "正午" if period + time == "午後0時" else period + time
    first_hour = int(match["first_hour"]) % 12
    first_time = _format_hour(first_hour, match["first_minutes"])
    if first_hour <= hour:
        return f"{period}{first_time}～{time}"
    return f"{'午後' if period == '午前' else '午前'}{first_time}～{period}{time}"


def find_clock_times(text: str) -> Iterator[NumericPhrase]:
    """Yield the times in `text` that have "am", "pm" or a time zone. The zone is copied, and is not converted."""
    for match in _CLOCK_TIME_PATTERN.finditer(text):
        zone = f"({match['zone']})" if match["zone"] else ""
        if match["period"]:
            yield NumericPhrase(*match.span(), _format_twelve_hour_time(match) + zone)
        elif zone:
            yield NumericPhrase(
                *match.span(), (match["digits"] or _JAPANESE_BY_TIME_NAME[match["name"].lower()]) + zone
            )


def find_dates(text: str) -> Iterator[NumericPhrase]:
    """Yield the dates with slashes in `text`. They are copied, because 12/5 can be in May or in December."""
    for match in _DATE_PATTERN.finditer(text):
        # Without a year or a cue, it is usually a fraction or a score.
        has_cue = _DATE_CUE_PATTERN.search(text, max(0, match.start() - 16), match.start())
        if match.lastgroup or has_cue or _TIME_CUE_PATTERN.match(text, match.end()):
            yield NumericPhrase(*match.span(), match[0])
