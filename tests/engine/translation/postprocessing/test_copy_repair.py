import numpy as np
import pytest

from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.translation.postprocessing.copy_repair import repair_copied_words


@pytest.mark.parametrize(
    ("english", "generated", "expected", "attended_word"),
    [
        (" We flew to Herzegovina.", "私は Herzegovovinaに飛びました。", "私は Herzegovinaに飛びました。", ""),
        (" Ontario pays Durán.", " ntarioは Duranoに払います。", " Ontarioは Duránに払います。", ""),
        (" It is inclusive, not exclusive.", "それはclusiveです。", "それはinclusiveです。", " inclusive"),
        (" It is inclusive, not exclusive.", "それはclusiveです。", "それはexclusiveです。", " exclusive"),
        (" Close the sockets.", " socketを閉じます。", " socketを閉じます。", ""),
        (" Watch television.", " Zyxquと TVを見ます。", " Zyxquと TVを見ます。", ""),
    ],
)
def test_a_miscopied_word_is_spelled_as_in_the_source(english, generated, expected, attended_word):
    tokenizer = ModelDirectory.open_for_task("translation", None).load_tokenizer()
    source = tokenizer.encode(english)
    tokens = tokenizer.encode(generated)
    attention = np.zeros((len(tokens), len(source)), dtype=np.float32)
    attention[:, len(tokenizer.encode(english[: english.index(attended_word)]))] = bool(attended_word)
    tokens, attention = repair_copied_words(tokenizer, source, tokens, attention)
    assert tokenizer.decode(tokens) == expected
    assert attention.shape == (len(tokens), len(source))
