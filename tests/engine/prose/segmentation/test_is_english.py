"""Tests `is_english` on sentences that mix scripts."""

import pytest

from seqassist.engine.prose.segmentation.sentences import is_english


@pytest.mark.parametrize(
    "sentence",
    [
        "The server reads Веру Путозо",
        "Please ask 山田太郎 about it.",
        "Please ask 山田 太郎 about it.",
        "Please ask 山田さくら about it.",
        "Contact 王小明 today.",
        "Send it to 김민수.",
        "This is ジョン・スミス.",
        "Ask Иван Петрович Сидоров first.",
        "We met 佐藤 and 鈴木 in 東京.",
        "The word привет means hello.",
    ],
)
def test_sentence_with_foreign_name_is_english(sentence):
    assert is_english(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "山田太郎",
        "Visual Studio Code を使います。",
        "これは Language Server Protocol の実装です。",
        "End of Life です",
        "npm run build を実行",
        "if と else と for の違い",
        "Out of memory エラーが発生しました.",
        "Pull Request 作成",
        "请安装 Visual Studio Code",
        "出现 out of memory 错误。",
        "Out of memory 오류가 발생했습니다.",
        "Установите Visual Studio Code.",
        "Это ошибка out of memory.",
        "The key is old. キーが古いです。",
    ],
)
def test_foreign_sentence_with_english_terms_is_not_english(sentence):
    assert not is_english(sentence)
