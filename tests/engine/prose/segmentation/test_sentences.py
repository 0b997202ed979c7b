"""Tests `split_sentences`. `¦` marks the boundary between two sentences."""

import pytest

from seqassist.engine.prose import split_sentences


def assert_sentence_boundaries(marked_text: str) -> None:
    text = marked_text.replace("¦", "")
    expected = [sentence.strip() for sentence in marked_text.split("¦") if sentence.strip()]
    assert [text[start:end] for start, end in split_sentences(text)] == expected


@pytest.mark.parametrize(
    "marked_text",
    [
        "",
        "  One.¦  Two?!¦\nThree ",
        "it is late.¦ we should go.",
        "Use a tool, e.g. Make, from v1.2.¦ It takes 5 ms.¦ Try it.",
        "Mr. Ito met J. A. Smith of the U.S. Navy.¦ They left the U.S.¦ Then it rained.",
        "See Fig. 3 and No. 5.¦ I said no.¦ Bring pens, ink, etc. and tea, etc.¦ Thanks.",
        "On Tue. we met, and on Fri. Dec. 4 too.¦ See you in Jan. or on Mon.¦ Bye.",
        "It works (mostly. Ask (me. Or Ann) first) today.¦ (This is an aside.)¦ Go on.",
        'She said "Stop. Wait." and left.¦ He said "Go."¦ We went.',
        "He wrote 'Don't go. Stay' there.¦ It's the users' wish.¦ Fine.",
        "Run `a. B` now.¦ `c` follows.",
        "It is written in C.¦ Bindings exist.¦ We chose plan B.¦ Nobody objected.¦ Ask John F. Kennedy or J. Smith.",
        "Set the max. number of tries, the avg. size and the pkg. name.¦ Raise the max.¦ Then retry.",
        "Meet at 10:30 a.m. ET.¦ Leave at 5 p.m. Friday or at 6 p.m.¦ Bring tea.",
        "**Do not edit it.**¦ It is generated.¦ _Really._¦ **Stop.**",
        "An open ( bracket.¦ Wait... what?",
        "これは「例。」です。¦次です。¦ Done.",
    ],
)
def test_splits_at_sentence_boundaries(marked_text: str) -> None:
    assert_sentence_boundaries(marked_text)
