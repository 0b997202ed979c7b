import pytest

from seqassist.engine import Glossary


@pytest.fixture(scope="module")
def glossary():
    return Glossary()


@pytest.mark.parametrize(
    ("form", "word", "sense"),
    [
        ("car", "car", "車"),
        ("Files", "file", "ファイル"),
        ("libraries", "library", "図書館"),
        ("stopped", "stop", "止める"),
        ("hoping", "hope", "望む"),
        ("singing", "sing", "歌う"),
        ("bought", "buy", "買う"),
        ("children", "child", "子供"),
        ("user’s", "user", "ユーザー"),
        ("Japan", "Japan", "日本"),
    ],
)
def test_inflected_form_finds_its_headword(glossary, form, word, sense):
    assert sense in {entry.word: entry.senses.split("、") for entry in glossary.look_up(form)}[word]


@pytest.mark.parametrize(("form", "words"), [("saw", ["see", "saw"]), ("news", ["news"]), ("xqzt", []), ("\ud83d", [])])
def test_base_form_entry_precedes_exact_entry(glossary, form, words):
    assert [entry.word for entry in glossary.look_up(form)] == words
