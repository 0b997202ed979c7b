"""The politeness tags of training pairs."""

import pytest

from seqassist.engine.training.pair_preprocessing import get_style_token
from seqassist.engine.translation.preprocessing.masking import PLAIN_TOKEN, POLITE_TOKEN


@pytest.mark.parametrize("japanese", ["開く", "開いた。", "開けて！", "「開くのか？」", "きれいだ"])
def test_plain_predicate_is_tagged_plain(japanese):
    assert get_style_token(japanese) == PLAIN_TOKEN


@pytest.mark.parametrize(
    "japanese", ["開きます。", "開きたいのですが。", "はじめに", "書き込み", "設定", "皆さん、こんにちは。"]
)
def test_text_without_a_plain_predicate_is_tagged_polite(japanese):
    assert get_style_token(japanese) == POLITE_TOKEN
