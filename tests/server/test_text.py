"""The real server's copy of a document stays synchronized, for any encoding, line end or URI."""

import json
import random
import sys
import zlib
from pathlib import Path

import pytest
from lsp_client import CAPABILITIES, get_end_position
from reference_text import CODECS, ReferenceText
from soak_test import run_soak_test

SENTENCE = "My sister bought a big car yesterday."


def request_at_position(client, method, uri, position):
    """Return the result of `textDocument/<method>` at `position` of the document `uri`."""
    return client.request(
        f"textDocument/{method}", textDocument={"uri": uri}, position=position, context={"triggerKind": 1}
    )


@pytest.mark.parametrize("encoding", CODECS)
def test_random_edits_match_the_reference_text(start_server, encoding):
    rng = random.Random(encoding)
    document = ReferenceText("untitled:a", encoding, rng)
    with start_server(capabilities={"general": {"positionEncodings": [encoding]}}) as client:
        assert client.capabilities["positionEncoding"] == encoding
        client.open_uri(document.uri, "")
        for version in range(500):
            changes = [document.apply_random_change(300) for _ in range(rng.choice([1, 1, 3]))]
            client.notify(
                "textDocument/didChange", textDocument={"uri": document.uri, "version": version}, contentChanges=changes
            )
            assert client.request("seqassist/checksum", uri=document.uri) == document.compute_checksum()
            if version % 10 == 0 and (offset := document.text.find(" server ")) >= 0:
                response = request_at_position(client, "hover", document.uri, document.get_position(offset + 1))
                assert (
                    not response
                    or response["range"]["start"] == document.get_position(offset + 1)
                    or "`" in document.text
                )
                response = request_at_position(
                    client, "inlineCompletion", document.uri, document.get_position(offset + 7)
                )
                for item in response["items"]:
                    assert item["insertText"].isprintable()
        assert not client.messages


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_overlapping_requests_each_get_one_response(start_server):
    with start_server() as client:
        outcome_counts, _ = run_soak_test(client, operations=1500, count=5)
    assert outcome_counts["filled"] and outcome_counts["cancelled"] and outcome_counts["empty"]


@pytest.mark.parametrize(("language", "line_prefix"), [("plaintext", "    "), ("python", "    # "), ("markdown", "")])
def test_line_ends_bom_and_tabs_do_not_change_results(start_server, language, line_prefix):
    lines = [
        "if x:",
        f"{line_prefix}My sister bought a",
        f"{line_prefix}big car yesterday.",
        f"{line_prefix}It is used to ",
    ]
    results = []
    with start_server() as client:
        for bom, line_end, indent in [("", "\n", "    "), ("\ufeff", "\r\n", "    "), ("", "\r", "\t")]:
            indented_lines = [line.replace("    ", indent) for line in lines]
            client.open_uri("untitled:a", bom + line_end.join(indented_lines), language)
            hover = request_at_position(
                client, "hover", "untitled:a", {"line": 2, "character": indented_lines[2].index("car")}
            )
            items = request_at_position(client, "inlineCompletion", "untitled:a", {"line": 3, "character": 99})["items"]
            results.append((hover["contents"], [item["insertText"] for item in items]))
            client.notify("textDocument/didClose", textDocument={"uri": "untitled:a"})
    assert results[0][1] and results == results[:1] * 3


@pytest.mark.parametrize(
    ("uri", "expects_ghost_text"),
    [
        ("untitled:Untitled-1", True),
        ("vscode-notebook-cell:/notes/a.ipynb#W1sZmlsZQ%3D%3D", True),
        ("file:///c%3A/Users/%E5%A4%AA%20x/a%23.md", True),
        ("file://host/share/a.md", True),
        ("file:///c%3A/app/%2Eenv", False),
        ('git:/app/.env?{"path":"/app/x"}', False),
    ],
)
def test_any_uri_scheme_is_accepted_and_secret_files_are_recognized(client, uri, expects_ghost_text):
    client.open_uri(uri, "For more informa")
    response = request_at_position(client, "inlineCompletion", uri, get_end_position("For more informa"))
    assert bool(response["items"]) == expects_ghost_text


def test_empty_document_has_completions_but_no_hover(client):
    client.open_uri("untitled:empty", "")
    assert request_at_position(client, "hover", "untitled:empty", {"line": 0, "character": 0}) is None
    assert request_at_position(client, "completion", "untitled:empty", {"line": 7, "character": 7})["items"]


def test_invalid_utf8_byte_counts_as_one_character(start_server):
    with start_server(capabilities={"general": {"positionEncodings": ["utf-8"]}, **CAPABILITIES}) as client:
        item = {"uri": "untitled:a", "languageId": "text", "version": 0, "text": f"Caf@. {SENTENCE}"}
        message = {"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": item}}
        client.send_bytes(json.dumps(message).encode().replace(b"@", b"\xe9"))
        assert client.request("seqassist/checksum", uri="untitled:a") == zlib.crc32(f"Caf?. {SENTENCE}".encode())


def test_oversized_document_or_malformed_edit_disables_the_document(start_server):
    path = Path("/notes/big.txt").absolute()
    with start_server() as client:
        for send_invalid_edit in (
            lambda: client.insert(path, get_end_position(""), "a" * 20_000_000),
            lambda: client.insert(path, {"line": -1, "character": 0}, "a"),
        ):
            client.open(path, SENTENCE)
            assert client.hover(path, get_end_position("My s"))
            send_invalid_edit()
            assert client.hover(path, get_end_position("My s")) is None
            assert str(path) in client.messages[-1]
        assert "the limit is 20,000,000" in client.messages[0] and "an edit could not be applied" in client.messages[-1]
