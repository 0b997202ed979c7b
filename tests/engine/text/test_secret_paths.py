"""Tests the detection of credential files from their paths."""

import pytest

from seqassist.engine.text import is_key_file, is_secret_file


@pytest.mark.parametrize(
    "path",
    [
        "/p/パスワード.txt",
        "/p/passwords-work.txt",
        "/p/secrets/prod.txt",
        r"C:\p\MyPasswords2.md",
        "/p/docs/secrets.md",
    ],
)
def test_files_named_like_secrets_are_not_key_files(path):
    assert is_secret_file(path) and not is_key_file(path)


def test_a_project_about_passwords_is_not_secret():
    assert not is_secret_file("/p/password-manager/README.md")
