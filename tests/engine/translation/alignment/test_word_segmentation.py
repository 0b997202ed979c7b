import pytest

from seqassist.engine.translation.alignment.word_segmentation import find_word_at, split_japanese_words


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("妹は|昨日|新しい|車|を買|いました|。", "妹 は 昨日 新しい 車 を 買い ました 。"),
        ("この|ファイル|を使用して|います", "この ファイル を 使用 し て います"),
        ("室町|幕府|の|将軍|です", "室町 幕府 の 将軍 です"),
        ("データベース|サーバー|から|読み|込む", "データベース サーバー から 読み 込む"),
        ("それは|とても|高い", "それ は とても 高い"),
        ("何を|すべき|か", "何 を す べき か"),
        ("API|は|ありません", "API は あり ません"),
    ],
)
def test_particles_are_separate_words(tokens, expected):
    text = tokens.replace("|", "")
    token_starts = {len(tokens[:index].replace("|", "")) for index, character in enumerate(tokens) if character == "|"}
    assert " ".join(text[start:end] for start, end in split_japanese_words(text, [], token_starts)) == expected


@pytest.mark.parametrize(("index", "expected"), [(0, "Don't"), (5, None), (12, "`a b`"), (15, None)])
def test_find_word_at_returns_word_or_literal(index, expected):
    text = "Don't use `a b`."
    span = find_word_at(text, index)
    assert (span and text[slice(*span)]) == expected
