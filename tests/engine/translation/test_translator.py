import random
import re
from xml.etree import ElementTree

import pytest

from seqassist.engine import SeqassistError, Translator
from seqassist.engine.translation.heatmap import render_heatmap
from seqassist.engine.translation.preprocessing.literals import find_literals


def get_aligned_text(translation, word):
    start = translation.source.index(word)
    return "".join(translation.translation[slice(*span)] for span in translation.partners((start, start + len(word))))


@pytest.mark.parametrize("english", ["I am a student.", "i am a student", "I AM A STUDENT."])
def test_translation_ignores_case_and_final_period(translator, english):
    assert "学生" in translator.translate(english).translation


def test_words_align_to_their_own_translations(translator):
    translation = translator.translate("Thank you. My sister bought a big car yesterday.")
    assert get_aligned_text(translation, "car") == "車"
    assert get_aligned_text(translation, "sister") in ("姉", "妹")
    assert get_aligned_text(translation, "yesterday") == "昨日"


def test_a_given_translation_is_aligned(translator):
    translation = translator.align("The dog saw 2 cats in the garden.", "庭で 犬は2匹の猫を見ました。")
    for word, japanese in {"dog": "犬", "2": "2", "cats": "猫", "garden": "庭"}.items():
        assert set(get_aligned_text(translation, word)) - {"匹"} == {japanese}


def test_negation_inside_a_verb_token_is_aligned(translator):
    assert "ない" in get_aligned_text(translator.align("If the file does not exist", "ファイルが存在しない場合"), "not")


def test_layout_is_kept(translator):
    text = (
        "# Setup\n\nOpen the\nfile. Read it again.\n\n- Run the tests.\n\n```\nrun the tests\n```\nこれは日本語です。\n"
    )
    pattern = r"# [^\n]+\n\n[^\n a-z]+\n\n- [^\n a-z]+\n\n```\nrun the tests\n```\nこれは日本語です。\n"
    assert re.fullmatch(pattern, translator.translate(text).translation)


@pytest.mark.parametrize("text", ["", "  ", "`code`", "https://example.com", "42", "設定をAPIで変更します。"])
def test_text_without_english_is_unchanged(translator, text):
    assert translator.translate(text).translation == text


def test_quoted_user_input_is_not_translated(translator):
    assert "reload" in translator.translate('Press Ctrl+Shift+P and type "reload".').translation


def test_random_text_keeps_literals_and_has_valid_links(translator):
    rng = random.Random(0)
    words = "the file is not saved when you press and , . ( ) Zyxqu É \ud83d \t <code0> $ ' 🙂 10 2020 %s a_b".split(
        " "
    )
    texts = [
        " ".join(
            rng.choice([rng.choice(words), rng.choice(words), f"`c{index}`", str(index)])
            for index in range(rng.choice([3, 12, 90]))
        )
        for _ in range(30)
    ]
    for translation in translator.translate_all(texts):
        for literal in find_literals(translation.source):
            assert literal.text in translation.translation
        for link in translation.alignment:
            assert translation.source[slice(*link.source)].strip()
            assert translation.translation[slice(*link.target)].strip()
            assert 0 < link.weight <= 1


@pytest.mark.parametrize("text", ["Qwrtp", "no no no no", "Xylophagous zymurgy", "the", "A", "very " * 40 + "good"])
def test_out_of_domain_input_does_not_loop(translator, text):
    assert not re.search(r"(.{2,})\1{4}", translator.translate(text).translation)


def test_sentence_over_length_limit_is_rejected(translator):
    with pytest.raises(SeqassistError, match="limit is 4,000"):
        translator.translate("word " * 1000)


def test_nonsense_is_marked_doubtful_and_a_plain_sentence_is_not(translator):
    assert translator.translate("Quoth the gimbling slithy borogove, mome raths outgrabe whither tove.").is_doubtful
    assert not translator.translate("The default value is `true`.").is_doubtful


def test_heatmap_labels_are_escaped(translator):
    svg = ElementTree.fromstring(render_heatmap([translator.translate("I am a student. Use `<b>&\x01` now.")]))
    assert {"student", "学生", "`<b>&\ufffd`"} <= {element.text for element in svg.iter()}
    assert {element.tag.split("}")[1] for element in svg.iter()} == {"svg", "rect", "text", "title"}


def test_no_markup_is_added(translator):
    assert "*" not in translator.translate("WARNING: This deletes all data.").translation


def test_disabled_rule_is_not_applied():
    translator = Translator(threads=1, disabled_rules=["expand-month"])
    assert "12月24日" not in translator.translate("The invoice is due on Dec. 24.").translation


def test_unknown_rule_name_is_rejected():
    with pytest.raises(SeqassistError, match=r"invalid disabled_rules \['no-such-rule'\]"):
        Translator(disabled_rules=["no-such-rule"])


@pytest.mark.parametrize(
    ("method_name", "arguments", "expected_message"),
    [
        ("translate", [None], "text must be a str, got NoneType"),
        ("translate_all", ["a string"], "texts must be a sequence of str, got str"),
        ("translate_all", [None], "texts must be a sequence of str, got NoneType"),
        ("translate_all", [["Hello.", b"Hello."]], "texts[1] must be a str, got bytes"),
        ("align", ["Hello.", None], "japanese must be a str, got NoneType"),
    ],
)
def test_argument_of_wrong_type_is_rejected(translator, method_name, arguments, expected_message):
    with pytest.raises(SeqassistError, match=re.escape(expected_message)):
        getattr(translator, method_name)(*arguments)
