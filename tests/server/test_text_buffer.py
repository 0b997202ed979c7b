"""`TextBuffer` compared with a plain string."""

import random
import re

import pytest
from lsprotocol.types import Position

from seqassist.server.text_buffer import TextBuffer

FRAGMENTS = [
    "a",
    "word ",
    "\n",
    "\r",
    "\r\n",
    "é",
    "e\u0301",
    "日",
    "🙂",
    "𠮷",
    "\x0c",
    "\u2028",
    "\x85",
    "\t",
    "\ud83d",
]
CODE_UNIT_COUNTERS = {
    "utf-8": lambda text: len(text.encode("utf-8", "surrogatepass")),
    "utf-16": lambda text: sum(1 + (ord(character) > 0xFFFF) for character in text),
    "utf-32": len,
}


@pytest.mark.parametrize("encoding", CODE_UNIT_COUNTERS)
def test_positions_round_trip_through_random_edits(encoding):
    rng = random.Random(0)
    text = ""
    buffer = TextBuffer(text, encoding)
    for _ in range(600):
        start = rng.randint(0, len(text))
        end = min(len(text), start + rng.choice([0, 0, 1, 2, 12]))
        new_text = "".join(rng.choices(FRAGMENTS, k=rng.randrange(4)))
        buffer.replace_text(start, end, new_text)
        text = text[:start] + new_text + text[end:]
        assert buffer.text == text
        for offset in range(len(text) + 1):
            if text[max(0, offset - 1) : offset + 1] != "\r\n" or offset == 0:
                lines = re.split("\r\n|\r|\n", text[:offset])
                position = Position(len(lines) - 1, CODE_UNIT_COUNTERS[encoding](lines[-1]))
                assert (buffer.get_position(offset), buffer.get_offset(position)) == (position, offset)


@pytest.mark.parametrize(("line", "character", "expected_offset"), [(0, 99, 2), (0, 2, 1), (1, 99, 5), (9, 0, 5)])
def test_positions_out_of_range_or_inside_a_character_are_clamped(line, character, expected_offset):
    assert TextBuffer("a🙂\r\nb", "utf-16").get_offset(Position(line, character)) == expected_offset


def test_context_window_follows_distant_edits(monkeypatch):
    monkeypatch.setattr("seqassist.server.text_buffer.CONTEXT_RADIUS_CHARACTERS", 5)
    rng = random.Random(1)
    text = "line\r\n" * 100
    buffer = TextBuffer(text, "utf-32")
    for _ in range(1000):
        start = rng.randint(0, len(text))
        end = min(len(text), start + rng.choice([0, 0, 0, 1, 30]))
        new_text = "".join(rng.choices(FRAGMENTS, k=rng.randrange(8)))
        buffer.replace_text(start, end, new_text)
        text = text[:start] + new_text + text[end:]
        window_text, caret = buffer.get_context_window(start)
        assert window_text[max(0, caret - 5) : caret + 5] == text[max(0, start - 5) : start + 5]
        assert buffer.get_position(len(text)).line == len(re.findall("\r\n|\r|\n", text))
    assert buffer.text == text


def test_carriage_return_is_an_ordinary_character_if_only_lf_ends_lines():
    buffer = TextBuffer("a\rb\r\nc", "utf-16", is_lf_only=True)
    assert buffer.get_position(2) == Position(0, 2)
    assert buffer.get_offset(Position(0, 4)) == 4
    buffer.replace_text(0, 0, "\r")
    assert buffer.get_offset(Position(1, 0)) == 6
