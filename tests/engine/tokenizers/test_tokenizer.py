"""Tests that the bundled tokenizers are lossless."""

import random

import pytest

from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.text.unicode import encode_utf8

TEXT_FRAGMENTS = [
    *" \t\n\r\0\x0c\x85\u00a0\u2028\u2581\u3000\ufeff\ufffd\ud83d",
    "    ",
    "\r\n",
    "word",
    "Word",
    "日本語",
    "（）？",
]
TEXT_FRAGMENTS += ["ｶﾀｶﾅ", "ﬁ", "e\u0301", "🙂", "𠮷", "<s>", "<unk>", "<0x41>", "<code0>", "<polite>", "123"]


@pytest.mark.parametrize("task", ["completion", "translation"])
def test_random_text_round_trips_without_control_tokens(task):
    tokenizer = ModelDirectory.open_for_task(task, None).load_tokenizer()
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices(TEXT_FRAGMENTS, k=rng.randrange(8)))
        tokens = tokenizer.encode(text)
        assert tokenizer.decode_bytes(tokens) == encode_utf8(text)
        assert not set(tokens) & set(tokenizer.controls.values())
