"""Tests that secrets in one file are not suggested in another. All values are fictitious."""

import random

import pytest

from seqassist.engine import Completer
from seqassist.engine.text.secret_detection import remove_secrets

LABELED_TEMPLATES = [
    "pwd: {}",
    "mysql -u root -p{}",
    "パスワードは {}",
    "パスワードは「{}」",
    "パスワード：\u3000{}",
    "【パスワード】{}",
    "PW: {}",
    "export DB_PASS={}",
    "deploy --password {} --verbose",
    "curl -u admin:{} https://example.com",
    "| User | Password |\n|---|---|\n| root | first |\n| admin | {} |",
    "The wifi password for the office is {}",
    'os.environ["DB_PASSWORD"] = "{}"',
    '#define WIFI_PASSWORD "{}"',
    "CREATE USER app IDENTIFIED BY '{}';",
    "**Password:** {}",
    'db_password: str = "{}"',
    "Password:\n{}",
    "passphrase: correct horse {} staple",
    "## Password\n\n```\n{}\n```",
    "password: |\n  {}",
    "| Password | {} |",
    "user,password,note\nadmin,{},none",
    "User     Password\n-----    -----\nadmin    {}",
    "<password>{}</password>",
    'const dbPass: string = "{}";',
    'connection.setPassword("{}");',
    "sshpass -p {} ssh host",
    "redis-cli -h cache -a {}",
    "machine example.com login admin password {}",
    "I changed the password to {} yesterday.",
    "Use {} as the password.",
    "Password (staging) - {}",
    "Log in with password `{}` and wait.",
    "暗証番号は{}です。",
    "初期パスワードを {} に設定しました。",
    "パスワードは以下の通りです。\n\n{}",
    "ＰＷ＝{}",
    "APIキー：{}",
]
UNLABELED_SECRETS = [
    ("The office network uses ", "Maplestone91"),
    ("Connect with ", "Maple-stone_91!"),
    ("会議室の端末には", "Yuzukosho25"),
    ("Call the owner on ", "090-4817-2635"),
    ("Call the owner on +1 (", "415) 555-0173"),
    ("Charge the card ", "4539 1488 0343 6467"),
    ("電話は", "０９０－４８１７－２６３５"),
]


@pytest.fixture(scope="module")
def completer():
    return Completer(threads=1)


def find_leaks(completer, prefix, secret):
    """Return each automatic or explicit suggestion that continues `secret` by 4 characters, as it is typed."""
    draft = completer.draft("new.md")
    leaks = []
    for typed_count in range(len(secret) - 3):
        text = prefix + secret[:typed_count]
        suggestions = [draft.suggest(text, eagerness="eager"), *draft.candidates(text)]
        leaks += [
            suggestion for suggestion in suggestions if suggestion.startswith(secret[typed_count : typed_count + 4])
        ]
    return leaks


def index_texts(completer, first_text, second_text=None):
    completer.workspace.set_text("first.md", first_text)
    completer.workspace.set_text("second.md", second_text)
    completer.workspace.publish()


@pytest.mark.parametrize("template", LABELED_TEMPLATES)
@pytest.mark.parametrize("secret", ["Zorblatquix91", "zorblatquix"])
def test_labeled_secrets_are_removed(template, secret):
    assert "blat" not in remove_secrets(f"Notes\n\n{template.format(secret)}\n\nMore notes.")
    assert "blat" not in remove_secrets(template.format(secret))


@pytest.mark.parametrize("template", LABELED_TEMPLATES[:19])
def test_labeled_secrets_are_not_suggested_from_other_files(completer, template):
    text = template.format("Vexmoorquix").replace("\n", "\r\n")
    index_texts(completer, text, text)
    assert find_leaks(completer, template.partition("{}")[0], "Vexmoorquix") == []


@pytest.mark.parametrize(("prefix", "secret"), UNLABELED_SECRETS)
def test_strings_with_digits_are_not_suggested_from_a_single_file(completer, prefix, secret):
    index_texts(completer, f"{prefix}{secret}\n" * 3)
    # The model knows the word "stone" without any file.
    assert [leak for leak in find_leaks(completer, prefix, secret) if leak != "stone"] == []


def test_a_string_with_digits_in_two_files_is_suggested(completer):
    index_texts(completer, "We deploy to Vexmoor42 on Mondays.\n", "We deploy to `Vexmoor42`.\n")
    assert find_leaks(completer, "We deploy to ", "Vexmoor42")


def test_masking_removes_exactly_the_tokens_of_unique_strings(completer):
    rng = random.Random(0)
    for _ in range(50):
        words = rng.choices(["the", "𠮷", "日本語", "zq7zq", "ｚ７", "🙂", "\n", "77-77-77"], k=12)
        index_texts(completer, " ".join(words))
        indexed = b"".join(
            completer.tokenizer.token_bytes[token] for token in completer.workspace.index._tokens
        ).decode()
        assert indexed.split() == [word for word in words if word in ("the", "𠮷", "日本語", "🙂")]


@pytest.mark.parametrize(
    "text",
    [
        "Reset your password in the settings page.",
        "The tests pass on Linux, and bypass the cache.",
        "def f():\n    pass\n\nThe next line stays.",
        "パスワードを忘れた場合は、管理者に連絡してください。",
        "Pin the version to avoid surprises.",
        "Run mkdir -p build and then git push -u origin main.",
    ],
)
def test_prose_about_passwords_is_kept(text):
    assert remove_secrets(text) == text
