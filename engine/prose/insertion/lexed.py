"""Compares the Pygments tokens of a region before and after edits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pygments.lexer import Lexer
from pygments.token import Text

from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.source.pygments_adapter import ROOT_STATE_STACK, StateStack, iterate_tokens


@dataclass(frozen=True)
class LexedRegion:
    """The part of `source` from `start` to `end`, which `lexer` reads from the state `state_stack`."""

    lexer: Lexer
    source: str
    start: int
    end: int
    state_stack: StateStack = ROOT_STATE_STACK

    def get_token_types(self, edits: Sequence[Edit] = ()) -> list[Any]:
        """Return the token type of each character of the region after `edits`."""
        text = apply_edits(self.source, self.start, self.end, edits)
        # Lexers support only LF line endings and no BOM. These replacements keep every offset.
        normalized = text.replace("\r\n", " \n").replace("\\ \n", " \\\n").replace("\r", "\n").replace("\ufeff", "\n")
        token_types: list[Any] = []
        for token in iterate_tokens(self.lexer, normalized, self.state_stack):
            token_types += [token.token_type] * (token.end - token.start)
        token_types += [Text] * (len(text) - len(token_types))
        return token_types[: len(text)]

    def preserves_tokens(self, edits: Sequence[Edit], accepts: Callable[[Edit, list[Any]], bool]) -> bool:
        """Return whether `edits` change no other character's token type, and `accepts` each with its own types."""
        original_types = self.get_token_types()
        edited_types = self.get_token_types(edits)
        for edit in edits:
            index = edit.offset - self.start
            if not accepts(edit, edited_types[index : index + len(edit.text)]):
                return False
            edited_types[index : index + len(edit.text)] = original_types[index : index + edit.length]
        characters = zip(self.source[self.start : self.end], original_types, edited_types, strict=True)
        return all(before is after or character.isspace() for character, before, after in characters)
