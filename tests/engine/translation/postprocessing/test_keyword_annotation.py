import re

import pytest


@pytest.mark.parametrize(
    ("english", "expected_regex"),
    [
        ("Clients SHOULD retry.", r"べきです\(SHOULD\)。$"),
        ("The format MUST be JSON.", r"[すん]\(MUST\)。$"),
        ("The server MUST NOT cache it, but clients MAY warn the user.", r"ん\(MUST NOT\)が、.*できます\(MAY\)。$"),
        ("This field is OPTIONAL.", r"\(OPTIONAL\)。$"),
    ],
)
def test_keyword_follows_its_predicate(translator, english, expected_regex):
    assert re.search(expected_regex, translator.translate(english).translation)


@pytest.mark.parametrize(
    "english", ["Clients should retry.", "YOU MUST STOP NOW.", "Run `a MUST b` first.", "It ended in MAY 2024."]
)
def test_other_words_are_not_annotated(translator, english):
    assert not re.search(r"\((?:MUST|SHOULD|MAY)\)", translator.translate(english).translation)


def test_keyword_is_aligned_with_its_annotation(translator):
    result = translator.translate("Clients SHOULD retry.")
    assert "SHOULD" in [result.translation[slice(*span)] for span in result.partners((8, 14))]
