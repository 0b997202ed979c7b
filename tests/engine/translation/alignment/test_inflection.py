"""The widening of highlights to inflected Japanese words."""

import re

import pytest

from seqassist.engine.translation.alignment.inflection import widen_to_inflected_words


def check(marked_text, expected):
    """Widen the spans in brackets of `marked_text`, and compare the marked result with `expected`."""
    text = re.sub("[【】]", "", marked_text)
    matches = enumerate(re.finditer("【.*?】", marked_text))
    spans = [(match.start() - 2 * index, match.end() - 2 * index - 2) for index, match in matches]
    for start, end in reversed(widen_to_inflected_words(text, spans)):
        text = f"{text[:start]}【{text[start:end]}】{text[end:]}"
    assert text == expected


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("配列の【長】さを返します。", "配列の【長さ】を返します。"),
        ("空か【どう】かを調べます。", "空【かどうか】を調べます。"),
        ("水は【冷】たいです。", "水は【冷たい】です。"),
        ("水は冷【たい】です。", "水は【冷たい】です。"),
        ("今日【出荷す】べきです。", "今日【出荷すべき】です。"),
        ("2回呼び出【しても安全】です。", "2回【呼び出しても安全】です。"),
        ("関数を【呼び】出します。", "関数を【呼び出します】。"),
        ("設定を読み【込み】ます。", "設定を【読み込みます】。"),
        ("行は【削除】されました。", "行は【削除されました】。"),
        ("値を【コピー】してください。", "値を【コピーしてください】。"),
        ("上限を【増】やします。", "上限を【増やします】。"),
        ("本を【読ん】でから寝ます。", "本を【読んで】から寝ます。"),
        ("管理者に【問い】合わせます。", "管理者に【問い合わせます】。"),
        ("【私】たちは行きます。", "【私たち】は行きます。"),
        ("【消】さないでください。", "【消さないでください】。"),
        ("【保存】し【ません】でした。", "【保存しませんでした】。"),
    ],
)
def test_span_covers_the_inflected_word(marked_text, expected):
    check(marked_text, expected)


@pytest.mark.parametrize(
    "marked_text",
    [
        "赤い【車】を買いました。",
        "これは【車】です。",
        "【高い】山に登ります。",
        "【少し】高いです。",
        "【並列】処理します。",
        "【設定】ファイルがあります。",
        "【鍵】がありません。",
        "【本】や雑誌を読みます。",
        "行を削除し【ません】。",
        "行を削除【できます】。",
        "【`git push`】します。",
        "【姉】は【車】で来ます。",
        "強調はありません。",
        "",
    ],
)
def test_particles_modals_and_other_nouns_stay_outside(marked_text):
    check(marked_text, marked_text)
