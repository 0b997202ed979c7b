"""Tests of document and workspace retrieval, and of the exclusion of secrets from it."""

import random
import string
from collections import Counter

import numpy as np
import pytest

from seqassist.engine import Completer
from seqassist.engine.retrieval.ngram_index import MAX_MATCH_TOKENS, PADDING, SEPARATOR, NgramIndex, scan_for_matches
from seqassist.engine.text.secret_detection import find_secrets, remove_secrets
from seqassist.engine.text.secret_paths import is_secret_file

SOURCE_SENTENCE = "The Quillhaven scheduler restarts failed jobs.\n"
TYPED_TEXT = "The Quillhaven scheduler restarts f"


def generate_random_key(seed, length=32):
    """Return `length` random letters and digits, determined by `seed`."""
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


@pytest.mark.parametrize(
    ("prefix", "suffix"),
    [(SOURCE_SENTENCE + "Something else is said here.\n" * 200, ""), ("", "\n\n" + SOURCE_SENTENCE)],
)
def test_phrase_outside_model_context_is_retrieved(completer, prefix, suffix):
    text = prefix + TYPED_TEXT + suffix
    caret = len(prefix + TYPED_TEXT)
    assert completer.draft().suggest(text, caret).startswith("ailed")
    assert not completer.draft(memory=False).suggest(text, caret).startswith("ailed")


def test_most_novel_names_are_completed_at_second_occurrence(completer):
    names = "Vorndrake Quillhaven Brastomir Zephlyra Tandlewick Okonjiru Marrowgate Fenwistle Glyphorax".split()
    template = "We moved the build to the {} cluster last week.\nIf it fails, ask the owners of {}"
    completed_names = [name[:5] + completer.draft().suggest(template.format(name, name[:5])) for name in names]
    assert sum(map(str.startswith, completed_names, names, strict=True)) > len(names) / 2


def test_workspace_retrieval_excludes_current_document():
    completer = Completer(threads=1)
    completer.workspace.set_text("a.md", SOURCE_SENTENCE)
    completer.workspace.publish()
    assert completer.draft("b.md").suggest(TYPED_TEXT).startswith("ailed")
    assert not completer.draft("a.md").suggest(TYPED_TEXT).startswith("ailed")


@pytest.mark.parametrize("convert_path", [lambda path: [path], lambda path: [str(path)], lambda path: path, str])
def test_scan_accepts_paths_and_strings(tmp_path, convert_path):
    (tmp_path / "a.md").write_text(SOURCE_SENTENCE)
    completer = Completer(threads=1)
    completer.workspace.scan(convert_path(tmp_path))
    completer.workspace.publish()
    assert completer.draft().suggest(TYPED_TEXT).startswith("ailed")


def test_index_search_matches_linear_scan():
    rng = np.random.default_rng(0)
    texts = {name: rng.choice([5, 6, 7, 5 + 2**14, 6 + 2**10], 100).astype(np.int32) for name in "abc"}
    index = NgramIndex(texts, 2**15)
    included_tokens = np.concatenate([PADDING, texts["a"], SEPARATOR, texts["c"], SEPARATOR])
    for end in range(MAX_MATCH_TOKENS, 100):
        reversed_history = texts["a" if end % 2 else "b"][end - MAX_MATCH_TOKENS : end][::-1]
        actual = index.find_matches(reversed_history, excluded_name="b")
        expected = scan_for_matches(included_tokens, reversed_history)
        assert Counter(zip(actual.next_tokens, actual.lengths, strict=True)) == Counter(
            zip(expected.next_tokens, expected.lengths, strict=True)
        )


@pytest.mark.parametrize(
    ("prefix", "secret"),
    [
        ("password = ", "hunter2"),
        ('"api_key": ', '"correct horse"'),
        ("export DB_PASSWORD=", "swordfish"),
        ("The password is ", "tr0ub4dor"),
        ("Use postgres://admin:", "swordfish"),
        ("Authorization: Bearer ", "abc123def456"),
        ("Try ", "ghp_" + "abcd"),
        ("Try ", generate_random_key(0)),
        ("Try ", "0123456789abcdef" * 2),
    ],
)
def test_secrets_are_neither_indexed_nor_suggested(completer, prefix, secret):
    line = prefix + secret + ("@host" if "://" in prefix else "") + "\n"
    assert secret not in remove_secrets(line)
    draft = completer.draft()
    for typed_length in range(len(secret) - 2):
        text = line * 3 + prefix + secret[:typed_length]
        suggestions = [draft.suggest(text), *draft.candidates(text)]
        assert not any(secret in secret[:typed_length] + suggestion for suggestion in suggestions)


def test_nearly_all_random_keys_are_detected():
    assert sum(bool(list(find_secrets(generate_random_key(seed)))) for seed in range(1000)) > 990


@pytest.mark.parametrize(
    "text",
    [
        "getElementsByTagNameNS",
        "src/main/java/Base64Encoder",
        "The token is sent to the server.",
        "x86_64-unknown-linux-gnu",
    ],
)
def test_remove_secrets_preserves_ordinary_text(text):
    assert remove_secrets(text) == text


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *(
            (path, True)
            for path in ["/p/.env", "/p/.env.local", r"C:\p\prod.ENV", "/h/.ssh/config", "/p/db-credentials.txt"]
        ),
        *((path, False) for path in ["/p/environment.md", "/p/keyboard.md", "/p/secretary.txt"]),
    ],
)
def test_is_secret_file_classifies_path(path, expected):
    assert is_secret_file(path) == expected


def test_displayed_suggestion_is_not_reused_after_its_source_is_removed():
    completer = Completer(threads=1)
    draft = completer.draft("b.md")
    for text, expected in ((SOURCE_SENTENCE, True), (None, False)):
        completer.workspace.set_text("a.md", text)
        completer.workspace.publish()
        assert draft.suggest(TYPED_TEXT).startswith("ailed") == expected
