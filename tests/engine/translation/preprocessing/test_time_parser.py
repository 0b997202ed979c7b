import pytest

from seqassist.engine.translation.preprocessing.literals import find_literals


@pytest.mark.parametrize(
    ("english", "expected"),
    [
        ("It is a quarter to five.", ["4:45"]),
        ("A quarter to one in the morning is late.", ["12:45"]),
        ("Come at half past 7.", ["7:30"]),
        ("It was twenty-five past twelve when we left.", ["12:25"]),
        ("We meet at ten to six.", ["5:50"]),
        ("It takes five to ten minutes.", []),
        ("We are open from ten to six.", []),
        ("The odds stand at ten to one.", []),
        ("Keep it at five to ten.", []),
        ("Add a quarter to one half of it.", []),
        ("Print `half past two` here.", ["`half past two`"]),
    ],
)
def test_only_a_time_of_day_becomes_digits(english, expected):
    assert [literal.text for literal in find_literals(english)] == expected


@pytest.mark.parametrize(
    ("english", "expected", "unexpected"),
    [
        ("The meeting starts at 4:30 pm.", "4:30", "4:30時"),
        ("It is a quarter to five.", "4:45", "4:45時"),
        ("He is in his 30s.", "30代", "年代"),
        ("Most users are in their 20s or 30s.", "20代", "20人"),
        ("It was popular in the 90s.", "90年代", "90代"),
    ],
)
def test_counter_suffix_matches_the_number(translator, english, expected, unexpected):
    japanese = translator.translate(english).translation
    assert expected in japanese
    assert unexpected not in japanese
