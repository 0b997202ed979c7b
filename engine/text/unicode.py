"""UTF-8 and line-end helpers, and the Japanese character ranges."""

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # of a UTF-8 character


def encode_utf8(text: str) -> bytes:
    """Return `text` as UTF-8, including any lone surrogates."""
    return text.encode("utf-8", "surrogatepass")


def normalize_line_ends(text: str) -> str:
    """The models know one kind of line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def count_characters(piece: bytes) -> int:
    """The characters that start in `piece`."""
    return len(piece.translate(None, _CONTINUATION_BYTES))


def starts_character(piece: bytes) -> bool:
    """Return whether `piece` is empty or begins at a UTF-8 character boundary."""
    return not piece or piece[0] not in _CONTINUATION_BYTES


# Ranges for regular expression character classes. The second adds punctuation, kana and full-width forms.
KANJI_CHARACTERS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
JAPANESE_CHARACTERS = f"\u3000-\u30ff{KANJI_CHARACTERS}\uff00-\uffef"


def get_sentence_separator(preceding_text: str) -> str:
    """Return the separator between `preceding_text` and the next sentence. Japanese has no space after 。."""
    return "" if preceding_text.endswith("。") else " "
