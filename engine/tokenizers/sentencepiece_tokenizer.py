"""The SentencePiece tokenizer of the models that seqassist trains."""

import io
from collections.abc import Iterable, Sequence

import sentencepiece

from seqassist.engine.tokenizers.base import Tokenizer


class SentencePieceTokenizer(Tokenizer):
    """A BPE tokenizer with byte fallback, loaded from the serialized SentencePiece model `stored`."""

    file = "tokenizer.model"

    def __init__(self, stored: bytes) -> None:
        self.serialized = stored
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=stored)
        names = self._processor.id_to_piece(list(range(self._processor.vocab_size())))
        first_byte_token = names.index("<0x00>")
        self._byte_tokens = range(first_byte_token, first_byte_token + 256)
        self.controls = {name: token for token, name in enumerate(names[:first_byte_token])}
        self.token_bytes = [
            *(b"" for _ in self.controls),
            *(bytes([byte]) for byte in range(256)),
            *(name.replace("\u2581", " ").encode() for name in names[first_byte_token + 256 :]),
        ]

    def _encode(self, text: str) -> list[int]:
        return self._processor.encode(text)

    @classmethod
    def train(
        cls, lines: Iterable[str], max_vocabulary_size: int, controls: Sequence[str] = ()
    ) -> SentencePieceTokenizer:
        """Train a tokenizer of at most `max_vocabulary_size` tokens on `lines`, with the control tokens `controls`.

        A line feed is always a separate byte token.
        """
        model_buffer = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model_buffer,
            model_type="bpe",
            vocab_size=max_vocabulary_size,
            hard_vocab_limit=False,
            control_symbols=list(controls),
            eos_id=-1,
            byte_fallback=True,
            character_coverage=0.9998,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            allow_whitespace_only_pieces=True,
            split_digits=True,
            minloglevel=2,
        )
        return cls(model_buffer.getvalue())
