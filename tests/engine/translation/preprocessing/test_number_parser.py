import random
import re

import pytest

from seqassist.engine.text.lexicon import CARDINALS, SCALES
from seqassist.engine.translation.preprocessing.literals import find_literals

WORD_BY_VALUE = {value: word for word, value in CARDINALS.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Eighteen of a hundred, and two of twelve", ["18", "100"]),
        ("fifteen hundred, or 30 thousand, or 5\u00a0million", ["1500", "3万", "500万"]),
        ("two point five million or one and a half billion", ["250万", "15億"]),
        ("half a million", ["50万"]),
        ("one million, two hundred thousand", ["120万"]),
        ("one thousand, two of them new", ["1000"]),
        ("five million three years ago", ["500万"]),
        ("a twenty-five-year-old", ["25"]),
        ("one hundred and two hundred", ["100", "200"]),
        ("between one hundred and two thousand", ["100", "2000"]),
        ("between five and ten million", ["500万", "1000万"]),
        ("from 5 to 10 million, or $2-$3 billion", ["500万", "1000万", "20億", "30億"]),
        ("two or three hundred thousand", ["20万", "30万"]),
        ("any number from 1 to 10 million", ["1", "1000万"]),
        ("chapter 5 and 10 million readers", ["5", "1000万"]),
        ("`twenty-five` in ninety.txt of v1.5 million", ["`twenty-five`", "ninety.txt", "v1.5"]),
        ("9" * 40 + " trillion", ["9" * 40]),
    ],
)
def test_amounts_are_rewritten(text, expected):
    assert [literal.text for literal in find_literals(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "in nineteen eighty-four at ten thirty",
        "a few hundred thousand, or hundreds",
        "the one hundred and twenty-fifth",
        "a thirty-second timeout",
        "twenty one-line changes",
        "At one point two people left",
        "two-thirds of the twenties",
    ],
)
def test_non_cardinal_is_not_masked(text):
    assert not find_literals(text)


def spell_number(number, separator):
    for name, size in reversed(SCALES.items()):
        count, remainder = divmod(number, size)
        if count:
            return f"{spell_number(count, separator)} {name}" + (
                f"{separator if remainder < 100 else ' '}{spell_number(remainder, separator)}" if remainder else ""
            )
    return WORD_BY_VALUE.get(number) or f"{WORD_BY_VALUE[number // 10 * 10]}-{WORD_BY_VALUE[number % 10]}"


def test_a_spelled_number_keeps_its_value():
    rng = random.Random(0)
    units = {"兆": 10**12, "億": 10**8, "万": 10**4, "": 1}
    for _ in range(2000):
        number = rng.randrange(13, 10 ** rng.randint(2, 10)) * rng.choice([1, 100, 1000])
        if number > 10**6 and 0 < number % 10**6 < 100:  # as in "five million three years ago"
            continue
        text = f"We saw {spell_number(number, rng.choice([' ', ' and ']))} of them."
        (literal,) = find_literals(text)
        assert sum(int(digits) * units[unit] for digits, unit in re.findall(r"(\d+)(\D?)", literal.text)) == number, (
            text
        )


def test_any_sequence_of_number_words_gives_literals_in_order():
    rng = random.Random(0)
    parts = [*SCALES, *"one zero twenty Fifteen and a half point to between 5 2.5 1,000 x_y , -".split()]
    for _ in range(3000):
        text = " ".join(rng.choices(parts, k=8)).replace(" ,", ",").replace(" - ", "-")
        edges = [edge for literal in find_literals(text) for edge in (literal.start, literal.end)]
        assert edges == sorted(edges), text


@pytest.mark.parametrize(
    ("english", "amount"),
    [
        ("The company lost five million dollars.", "500万ドル"),
        ("The limit is two hundred and fifty-six characters.", "256文字"),
        ("Two hundred.", "200"),
    ],
)
def test_the_translation_has_the_amount(translator, english, amount):
    assert amount in translator.translate(english).translation


def test_only_a_number_below_ten_is_counted_with_tsu(translator):
    assert "25つ" not in translator.translate("It has 25 options.").translation
    assert "3つ" in translator.translate("There are 3 options.").translation
