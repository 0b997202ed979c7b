"""The format of a document, from its language identifier and its file name."""

from urllib.parse import quote

import pytest
from lsp_client import get_end_position

PREFIX = "For more informa"
CONTEXTS = {"bare": "", "comment": "# ", "fence": "```\n"}
EXPECTED_CONTEXTS = {
    "text": {"bare", "comment", "fence"},
    "markdown": {"bare", "comment"},
    "commit": {"bare"},
    "code": {"comment"},
    "data": set(),
}


def has_ghost_text(client, language, file_name, text):
    """Return whether there is a candidate at the end of `text`, opened as `file_name` in `language`."""
    document = {"uri": f"file:///project/{quote(file_name)}"}
    client.open_uri(document["uri"], text, language)
    response = client.request(
        "textDocument/inlineCompletion",
        textDocument=document,
        position=get_end_position(text),
        context={"triggerKind": 1},
    )
    client.notify("textDocument/didClose", textDocument=document)
    return bool(response["items"])


@pytest.mark.parametrize(
    ("language", "file_name", "expected"),
    [
        *[(language, "untitled", "markdown") for language in ["prompt", "instructions", "chatagent", "skill"]],
        ("text", "my notes.MD", "markdown"),
        ("unknown", "notes.md", "markdown"),
        ("markdown", "notes.py", "markdown"),
        ("git commit", "message", "commit"),
        ("text", "COMMIT_EDITMSG", "commit"),
        ("shell script", "run", "code"),
        ("text", "main.py", "code"),
        ("plaintext", "CMakeLists.txt", "code"),
        ("plaintext", "Dockerfile", "code"),
        *[("plaintext", name, "data") for name in ["a.tsv", "a.csv", "requirements-dev.txt", "yarn.lock", "a.prisma"]],
        ("prisma", "schema.prisma", "data"),
        ("tsv", "untitled", "data"),
        ("pip-requirements", "base.txt", "data"),
        *[("plaintext", name, "text") for name in ["notes", "notes.txt", "notes.1", "README.ja", "To Mr. Smith"]],
        ("plain text", "notes.txt", "text"),
        ("unknown", "notes", "text"),
        ("unknown", "notes.txt", "text"),
    ],
)
def test_ghost_text_follows_the_format(client, language, file_name, expected):
    contexts = {name for name, text in CONTEXTS.items() if has_ghost_text(client, language, file_name, text + PREFIX)}
    assert contexts == EXPECTED_CONTEXTS[expected]


def test_per_language_setting_uses_the_identifier_of_the_client(start_server):
    with start_server(options={"completion": {"text": False}}) as client:
        assert not has_ghost_text(client, "text", "notes.md", PREFIX)
        assert has_ghost_text(client, "plaintext", "notes.md", PREFIX)
