"""Reads and frames LSP messages, without the slow import of lsprotocol.

The reader of pygls 3.0 drops an edit that is not valid UTF-8, and needs three thread switches for each message.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

MAX_HEADER_BYTES = 4096
MAX_MESSAGE_BYTES = 1 << 30

_PARSE_ERROR_CODE = -32700
_INVALID_REQUEST_CODE = -32600
# Not anchored, so that the rest of a message with a wrong length does not hide the next header.
_CONTENT_LENGTH_PATTERN = re.compile(rb"(?i)content-length:[ \t]*(\d{1,20})\s*$")
# An editor counts an invalid byte as one position in every encoding, as it does a question mark.
_INVALID_BYTE_REPLACEMENTS = dict.fromkeys(range(0xDC80, 0xDD00), "?")


class MessageError(NamedTuple):
    """The JSON-RPC error for a message that cannot be handled."""

    code: int
    message: str


def _parse_body(body: bytes) -> Any:
    try:
        try:
            return json.loads(body)
        except UnicodeDecodeError:
            return json.loads(body.decode("utf-8", "surrogateescape").translate(_INVALID_BYTE_REPLACEMENTS))
    except ValueError, RecursionError:
        return MessageError(_PARSE_ERROR_CODE, "the message is not valid JSON")


def read_messages(stream: BinaryIO) -> Iterator[Any]:
    """Yield the parsed JSON of each message in `stream`, or a `MessageError` if it is invalid or too long."""
    content_length = None
    while line := stream.readline(MAX_HEADER_BYTES):
        if match := _CONTENT_LENGTH_PATTERN.search(line):
            content_length = int(match[1])
        elif content_length is not None and not line.strip():
            if content_length > MAX_MESSAGE_BYTES:
                yield MessageError(_INVALID_REQUEST_CODE, f"the message is longer than {MAX_MESSAGE_BYTES:,} bytes")
            else:
                yield _parse_body(stream.read(content_length))
            content_length = None


def encode_error_response(request_id: int | str | None, error: MessageError) -> bytes:
    """Return the header and body of the response that reports `error` for `request_id`."""
    body = json.dumps({"jsonrpc": "2.0", "id": request_id, "error": error._asdict()}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
