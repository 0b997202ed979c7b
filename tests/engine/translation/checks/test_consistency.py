import pytest

from seqassist.engine.translation.checks import CHECKS, ConsistencyChecker, Violation


def find_violations(english, japanese, disabled_rules=()):
    return ConsistencyChecker(english.split("<literal>"), disabled_rules).find_violations(japanese)


@pytest.mark.parametrize(
    ("rule_name", "english", "correct", "incorrect"),
    [
        ("dropped-negation", "It must not be empty.", "空であってはなりません。", "空でなければなりません。"),
        ("added-negation", "It must be set.", "設定しなければなりません。", "設定してはいけません。"),
        ("dropped-negation", "You don’t need it.", "不要です。", "必ず要ります。"),
        ("added-negation", "Display the result.", "結果を表示します。", "結果を表示しません。"),
        (
            "added-negation",
            "Install the package.",
            "パッケージをインストールします。",
            "パッケージをインストールしません。",
        ),
        ("added-negation", "It prevents leaks.", "漏れないようにします。", "漏れを防ぎません。"),
        (
            "dropped-negation",
            "Do not delete the file.",
            "ファイルを削除しないでください。",
            "不要なファイルを削除してください。",
        ),
        ("dropped-negation", "It may not work.", "動かないかもしれません。", "動くかもしれません。"),
        ("dropped-negation", "No problem at all.", "問題ありません。", "問題です。"),
        ("dropped-negation", "No, it doesn't.", "いいえ、しません。", "いいえ、そうですね。"),
        (
            "inverted-less-than",
            "It has fewer than <literal> users.",
            "ユーザーは 人未満です。",
            "ユーザーは 人以上で少ないです。",
        ),
        (
            "at-most",
            "Use at most <literal> threads.",
            "最大 個のスレッドを使います。",
            "ほとんどの スレッドを使います。",
        ),
        ("right-side", "It is padded on the right.", "右側が埋められます。", "左側が埋められます。"),
    ],
)
def test_only_the_incorrect_translation_violates_the_rule(rule_name, english, correct, incorrect):
    assert find_violations(english, correct) == []
    assert Violation(rule_name) in find_violations(english, incorrect)
    assert Violation(rule_name) not in find_violations(english, incorrect, disabled_rules=[rule_name])


@pytest.mark.parametrize(
    ("english", "japanese"),
    [
        ("Check whether or not it works.", "動くかどうか確認します。"),
        ("It is not only small but fast.", "小さいだけでなく速いです。"),
        ("The file is missing.", "ファイルがありません。"),
        ("It is sold at most shops.", "ほとんどの店で売られています。"),
        ("Click on the right button.", "正しいボタンをクリックします。"),
        ("The formats are incompatible.", "形式には互換性がありません。"),
        ("The server is unavailable.", "サーバーは利用できません。"),
        ("May I march on?", "進んでもいいですか。"),
    ],
)
def test_correct_paraphrase_has_no_violation(english, japanese):
    assert find_violations(english, japanese) == []


def test_beam_search_keeps_a_negation(translator):
    for english in ("The argument must not be `NULL`.", "You don't need to take your shoes off."):
        japanese = translator.translate(english).translation
        assert "ません" in japanese and "なければ" not in japanese


def test_unavoidable_violation_makes_the_translation_doubtful(translator, monkeypatch):
    english = "The default value is `true`."
    assert not translator.translate(english).is_doubtful
    monkeypatch.setitem(CHECKS, "always-violated", lambda source: lambda target: True)
    assert translator.translate(english).is_doubtful
