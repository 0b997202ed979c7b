"""The server logs its own events to standard error, and never logs document text."""

import re
import sys
from pathlib import Path

import pytest
from lsp_client import Client, get_end_position
from polling import TIMEOUT_SECONDS

DOCUMENT_PATH = Path("/notes/note.txt").absolute()
PRIVATE_TEXT = "The secretive merger."
FAILING_SERVER = """
import logging
from seqassist.cli.main import main
from seqassist.engine import Translator
from seqassist.engine.prose import ProseClassificationCache

def translate(self, text):
    logging.getLogger("another_library").warning("a warning of another library")
    logging.getLogger("asyncio").critical(text)
    logging.getLogger("pygls.protocol").critical(text)
    raise KeyError(text)

def invalidate_from_offset(self, offset):
    raise IndexError("merger")

Translator.translate_sentence = translate
ProseClassificationCache.invalidate_from_offset = invalidate_from_offset
main()
"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Return the standard error of a session in which requests and notifications with private text fail."""
    log_path = tmp_path_factory.mktemp("server") / "log"
    command = [sys.executable, "-c", FAILING_SERVER, "serve"]
    with log_path.open("wb") as log_file, Client(command, log_file=log_file) as client:
        client.open_and_get_ghost_text(DOCUMENT_PATH, PRIVATE_TEXT)
        with pytest.raises(RuntimeError):
            client.hover(DOCUMENT_PATH, get_end_position("The s"))
        client.insert(DOCUMENT_PATH, get_end_position(""), PRIVATE_TEXT)
        client.notify("textDocument/didOpen", textDocument={"text": PRIVATE_TEXT})
        client.send_bytes(PRIVATE_TEXT.encode())
        client.request("shutdown")
        client.notify("exit")
        client.process.wait(TIMEOUT_SECONDS)
    return log_path.read_text()


@pytest.mark.parametrize(
    "expected_pattern",
    [
        r"INFO seqassist [\d.]+ started",
        "INFO completion model: ready",
        "INFO translation model: ready",
        "ERROR textDocument/hover failed: internal error: KeyError at ",
        "ERROR internal error: IndexError at ",
        "ERROR the editor sent a malformed textDocument/didOpen",
        "WARNING rejected a message with error code -32700",
        "WARNING a warning of another library",
        "INFO exiting with status 0",
    ],
)
def test_event_is_logged_once(log, expected_pattern):
    assert len(re.findall(expected_pattern, log)) == 1, log


def test_log_has_no_document_text(log):
    assert "merger" not in log
