"""Rejects mail whose MIME headers would make a mail client misread Japanese that is written into its source."""

import re

from seqassist.engine.errors import SeqassistError

_MBOX_SEPARATOR_REGEX = r"(?m)^From \S+ +\w{3} \w{3} +\d.*\n"
_ENCODED_TRANSFER_ENCODINGS = ("quoted-printable", "base64")


def validate_mail_encoding(source: str, *, is_mail: bool) -> None:
    """Raise `SeqassistError` if a part of a message in `source` is encoded, or declares a charset other than UTF-8.

    Without `is_mail`, only a text that starts with a header block that has `From` or `MIME-Version` is a message.
    """
    from email import message_from_string

    for text in re.split(_MBOX_SEPARATOR_REGEX, source.removeprefix("\ufeff")):
        message = message_from_string(text)
        if not (is_mail or "From" in message or "MIME-Version" in message):
            continue
        for part in message.walk():
            encoding = str(part.get("Content-Transfer-Encoding", "")).lower()
            if name := next((name for name in _ENCODED_TRANSFER_ENCODINGS if name in encoding), None):
                raise SeqassistError(
                    f"the mail has Content-Transfer-Encoding {name}, which translation would corrupt: "
                    "save the message body as UTF-8 text, and translate that file"
                )
            if (charset := part.get_content_charset("utf-8")) not in ("utf-8", "utf8"):
                raise SeqassistError(
                    f"the mail declares charset {charset!r}, but its translation is UTF-8: "
                    "set charset=utf-8 in its Content-Type header, or translate only the message body"
                )
