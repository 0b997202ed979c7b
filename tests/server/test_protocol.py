"""The real server responds to every request, survives invalid messages, and exits when it should."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from lsp_client import Client, get_end_position
from polling import TIMEOUT_SECONDS

DOCUMENT_PATH = Path("/notes/note.txt").absolute()
POSITION_PARAMS = {"textDocument": {"uri": DOCUMENT_PATH.as_uri()}, "position": get_end_position("The s")}


def is_responsive(client):
    """Return whether the server of `client` still completes a word."""
    return client.open_and_get_ghost_text(DOCUMENT_PATH, "For more informa").startswith("tion")


@pytest.mark.parametrize(
    ("body", "request_id", "expected_code"),
    [
        (b'{"id": 1, "meth', None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"[]", None, -32600),
        (b'{"id": "a", "method": "shutdown"}', "a", -32600),
        (b'{"jsonrpc": "2.0", "id": [], "method": "shutdown"}', None, -32600),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "$/unknown"}', "a", -32601),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "textDocument/hover"}', "a", -32602),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "seqassist/translate", "params": {"range": 1}}', "a", -32602),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "initialize", "params": {"capabilities": {}}}', "a", -32600),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "initialized", "params": {}}', "a", -32602),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "shutdown", "error": {"code": 1, "message": ""}}', "a", -32602),
    ],
    ids=range(11),
)
def test_malformed_message_gets_an_error_and_the_server_continues(client, body, request_id, expected_code):
    client.send_bytes(body)
    response = client.read_response()
    assert (response["id"], response["error"]["code"]) == (request_id, expected_code)
    assert is_responsive(client)


@pytest.mark.parametrize("header", [b"Content-Length: 99999999999\r\n\r\n", b"content-length: 3\r\n\r\n{} and more"])
def test_wrong_content_length_affects_only_its_own_message(client, header):
    client.process.stdin.write(header)
    client.process.stdin.flush()
    assert client.read_response()["error"]["code"] == -32600
    assert is_responsive(client)


@pytest.mark.parametrize(
    "settings", [{"models": ["a\0"]}, {"models": ["~nobody-at-all/a"]}, {"hover": {"a": 1}}, {"device": []}]
)
def test_invalid_setting_is_reported_once(client, settings):
    client.received_messages.clear()
    client.notify("workspace/didChangeConfiguration", settings=settings)
    client.notify("workspace/didChangeConfiguration", settings={"hover": True})
    assert is_responsive(client)
    assert len(client.messages) == 1 and "internal" not in client.messages[0]


def test_requests_are_refused_before_initialize_and_after_shutdown(program):
    messages = [
        {"id": 1, "method": "textDocument/hover", "params": POSITION_PARAMS},
        {"id": 2, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 3, "method": "shutdown"},
        {"id": 4, "method": "textDocument/hover", "params": POSITION_PARAMS},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    stream = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    output = subprocess.run(
        [*program, "serve"], input=stream.encode(), capture_output=True, timeout=TIMEOUT_SECONDS
    ).stdout
    responses = [json.loads(part.partition(b"\r\n\r\n")[2]) for part in output.split(b"Content-Length")[1:]]
    assert [(response["id"], response.get("error", {}).get("code")) for response in responses] == [
        (1, -32002),
        (2, None),
        (3, None),
        (4, -32600),
    ]


def test_completion_bypasses_queued_hovers_which_an_edit_or_cancellation_ends(client):
    other_path = DOCUMENT_PATH.with_name("other.txt")
    assert is_responsive(client)
    client.open(
        other_path, "\n\n".join(f"The server reads {'each file and ' * 8}the page {index}." for index in range(200))
    )
    document = {"uri": other_path.as_uri()}
    hover_ids = [
        client.send_request("textDocument/hover", textDocument=document, position={"line": 2 * index, "character": 5})
        for index in range(200)
    ]
    completion_id = client.send_request("textDocument/inlineCompletion", **POSITION_PARAMS, context={"triggerKind": 2})
    responses = {}

    def wait_for_responses(*request_ids):
        while not responses.keys() >= set(request_ids):
            response = client.read_response()
            assert responses.setdefault(response["id"], response) is response

    wait_for_responses(completion_id)
    client.notify("$/cancelRequest", id=hover_ids[-1])
    client.insert(other_path, get_end_position(""), "A")
    wait_for_responses(*hover_ids)
    assert responses[hover_ids[-1]]["error"]["code"] == -32800 and responses[hover_ids[-2]]["result"] is None


FAILING_SERVER = """
import os
from seqassist.cli.main import main
from seqassist.engine.translation.translator import Translator

def translate(self, text):
    os.write(1, b"noise from a native library")
    raise KeyError(text)

Translator.translate_sentence = translate
main()
"""


def test_internal_error_leaks_no_document_text_and_native_output_goes_to_the_log(tmp_path):
    with (
        (tmp_path / "log").open("wb") as log_file,
        Client([sys.executable, "-c", FAILING_SERVER, "serve"], log_file=log_file) as client,
    ):
        client.open(DOCUMENT_PATH, "The secretive merger.")
        with pytest.raises(RuntimeError, match=r"-32603.*KeyError") as failure:
            client.hover(DOCUMENT_PATH, get_end_position("The s"))
        client.notify("textDocument/didOpen", textDocument={"text": "The secretive merger."})
        assert is_responsive(client)
    assert "merger" not in f"{failure.value} {client.received_messages}"
    log = (tmp_path / "log").read_text()
    assert "noise from a native library" in log
    assert "merger" not in log


@pytest.mark.parametrize(
    ("cause", "expected_status"), [("shutdown", 0), ("exit", 1), ("end of input", 0), ("parent killed", 1)]
)
def test_server_exits_with_the_expected_status(start_server, cause, expected_status):
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor,
        start_server(parent_pid=editor.pid) as client,
    ):
        assert is_responsive(client)
        if cause == "shutdown":
            client.request("shutdown")
        if cause == "end of input":
            client.process.stdin.close()
        elif cause == "parent killed":
            editor.kill()
            editor.wait()
        else:
            client.notify("exit")
        assert client.process.wait(TIMEOUT_SECONDS) == expected_status
        editor.kill()


def test_initialize_accepts_unknown_enumeration_values(start_server):
    capabilities = {
        "workspace": {"symbol": {"symbolKind": {"valueSet": [1, 27]}}, "workspaceEdit": {"failureHandling": "retry"}},
        "textDocument": {
            "publishDiagnostics": {"tagSupport": {"valueSet": [1, 2, 3]}},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["new"]}}},
            "completion": {"completionItemKind": {"valueSet": [1, 99]}, "insertTextMode": 7},
            "hover": {"contentFormat": ["markdown", "html"]},
        },
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
    }
    with start_server(capabilities=capabilities) as client:
        path = Path("/project/note.md").absolute()
        client.open(path, "I am a student.")
        assert client.capabilities["positionEncoding"] == "utf-8"
        assert client.hover(path, {"line": 0, "character": 8})["contents"]["kind"] == "markdown"
