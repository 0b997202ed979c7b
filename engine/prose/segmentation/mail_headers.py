"""Recognizes the header fields of mail and the trailers of commit messages, of which only a subject is prose."""

import re
from itertools import islice

from seqassist.engine.prose.positions.lines import find_line_end, iterate_lines_upward

_MAX_HEADER_LINES = 30
_FIELD_REGEX = r"[A-Z][\w-]*:(?:\s|$)"
_MACHINE_FIELD_REGEX = (
    r"(?i:content-[a-z-]+|mime-version|message-id|in-reply-to|reply-to|return-path|delivered-to|user-agent|change-id"
    r"|dkim-signature|authentication-results|thread-(?:index|topic)|list-(?:id|post|archive|unsubscribe)|x(?:-\w+)+"
    r"|[a-z]+(?:-[a-z]+)*-by):\s"
    r"|(?:From|To|Cc|CC|Bcc|Sender|Author(?:Date)?|Commit(?:Date|ter)?|Date|Sent|References|Received):"
    r"\s.*(?:@|\d:\d\d)"
    r"|Received: from |From \S+ +\w{3} \w{3} +\d|commit [\da-f]{40}|Merge: [\da-f]{7}"
    r"|(?:Fixes|Closes|Refs|Link|Bug): +(?:#\d+\s*$|https?://\S+\s*$|[\da-f]{7,40}\b)"
)
_QUOTE_PREFIX_REGEX = r"(?:[ \t]*>)* ?"


def is_header_line(source: str, offset: int) -> bool:
    """Return whether the line of `source` at `offset` is part of a header field other than the subject."""
    lines = []
    for line in islice(iterate_lines_upward(source, find_line_end(source, offset)), _MAX_HEADER_LINES):
        text = re.sub(_QUOTE_PREFIX_REGEX, "", line.text, count=1) if line.text.startswith(">") else line.text
        if not (
            re.match(_FIELD_REGEX, text)
            or re.match(_MACHINE_FIELD_REGEX, text)
            or (text[:1].isspace() and text.strip())
        ):
            break
        lines.append(text)
    fields = [text for text in lines if not text[0].isspace()]  # nearest first, without folded lines
    if not fields or fields[0].startswith("Subject:"):
        return False
    if re.match(_MACHINE_FIELD_REGEX, fields[0]):
        return True
    # An unknown field is a header only in a block that has an address.
    return any(re.match(r"(?:From|To): .*@", field) for field in fields)
