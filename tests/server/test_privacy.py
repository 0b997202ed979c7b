"""Opt-outs, ignore rules and background errors, through the real server process."""

import subprocess
import sys
import time

import pytest
from lsp_client import Client, get_end_position
from polling import wait_until

PRIVATE_SENTENCE = "The merger target is called Vexmoor Dralington.\n"
PUBLIC_SENTENCE = "The Quillhaven scheduler restarts Brastomir jobs.\n"
WATCHER_CAPABILITIES = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


@pytest.fixture
def root(tmp_path):
    """Return a workspace root that has one private and one public file."""
    root = tmp_path / "project"
    (root / "private").mkdir(parents=True)
    (root / "private/hr.md").write_text(PRIVATE_SENTENCE * 2)
    (root / "public.md").write_text(PUBLIC_SENTENCE * 2)
    return root


def is_offered(client, root, sentence):
    """Return whether the server completes the second last word of `sentence` in a new document under `root`."""
    prefix, name, _ = sentence.rsplit(" ", 2)
    return client.open_and_get_ghost_text(root / "new.md", f"{prefix} {name[:2]}").startswith(name[2:5])


def wait_for_index(client, root):
    """Wait until the indexer has completed a pass that includes every earlier request."""
    marker = "Our Vorndrake gateway drops Tandlewick requests.\n"
    client.open(root / "marker.md", marker * 2)
    wait_until(lambda: is_offered(client, root, marker))


def send_settings(client, settings):
    """Send `settings` as a change of configuration."""
    client.notify("workspace/didChangeConfiguration", settings=settings)


def test_ignored_files_are_not_offered_even_when_open(start_server, root):
    subprocess.run(["git", "init", "--quiet", root], check=True)
    (root / ".gitignore").write_text("private/\n.idea\\\n[a-Z]*.log\n!\n")
    with start_server(root=root) as client:
        client.open(root / "private/hr.md", PRIVATE_SENTENCE * 2)
        wait_for_index(client, root)
        assert is_offered(client, root, PUBLIC_SENTENCE) and not is_offered(client, root, PRIVATE_SENTENCE)
        assert not client.messages


def test_old_revision_is_translated_but_neither_gets_nor_provides_suggestions(start_server, root):
    text = PRIVATE_SENTENCE * 2 + "For more informa"
    (root / "private/hr.md").unlink()
    document = {"uri": f"git:{(root / 'public.md').as_posix()}?%7B%22ref%22%3A%22~%22%7D"}
    start = get_end_position("The m")
    with start_server(root=root) as client:
        client.open_uri(document["uri"], text, "markdown")
        assert client.request("textDocument/hover", textDocument=document, position=start)
        assert client.request("seqassist/translate", textDocument=document, range={"start": start, "end": start})
        for method in ("textDocument/inlineCompletion", "textDocument/completion"):
            params = {"position": get_end_position(text), "context": {"triggerKind": 1}}
            assert client.request(method, textDocument=document, **params)["items"] == []
        wait_for_index(client, root)
        assert is_offered(client, root, PUBLIC_SENTENCE) and not is_offered(client, root, PRIVATE_SENTENCE)


@pytest.mark.parametrize("name", ["docs/secrets.md", "secrets/prod.txt", "パスワード.txt", "passwords-work.txt"])
def test_file_named_like_secrets_gets_suggestions_but_provides_none(start_server, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(PRIVATE_SENTENCE * 2)
    with start_server(root=tmp_path) as client:
        assert client.open_and_get_ghost_text(tmp_path / name, PRIVATE_SENTENCE * 2 + "For more informa").startswith(
            "tion"
        )
        wait_for_index(client, tmp_path)
        assert not is_offered(client, tmp_path, PRIVATE_SENTENCE)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"workspace": False, "models": ["/gone"]}, "seqassist.models is not applied: /gone is not a model"),
        ({"seqassist.workspace": False, "seqassist.eagerness": "low"}, "seqassist.eagerness must be quiet or normal"),
        ({"seqassist": {"workspace": "no"}}, "seqassist.workspace must be true or false. It is off"),
        ({"workspace": False, "eagernes": "quiet"}, "seqassist.eagernes is unknown: remove it, or use eagerness"),
    ],
)
def test_invalid_setting_does_not_cancel_the_workspace_opt_out(start_server, root, options, expected_message):
    with start_server(root=root, options=options) as client:
        wait_for_index(client, root)
        assert not is_offered(client, root, PRIVATE_SENTENCE)
        assert len(client.messages) == 1 and expected_message in client.messages[0]


def test_settings_of_other_servers_do_not_cancel_an_opt_out(start_server, root):
    with start_server(root=root) as client:
        wait_until(lambda: is_offered(client, root, PRIVATE_SENTENCE))
        send_settings(client, {"workspace": False})
        send_settings(client, {"pylsp": {"plugins": {}}, "python.pythonPath": "python"})
        wait_for_index(client, root)
        wait_until(lambda: not is_offered(client, root, PRIVATE_SENTENCE))
        assert not client.messages


def test_invalid_switches_are_off_and_each_refusal_is_sent_once(start_server, root):
    capabilities = {"experimental": {"seqassistStatus": True, "seqassistRefusedSettings": True}}
    with start_server(capabilities=capabilities) as client:
        for eagerness in ("quiet", "eager"):
            send_settings(client, {"completion": "off", "hover": 0, "threads": -1, "eagerness": eagerness})
        assert client.open_and_get_ghost_text(root / "new.md", "For more informa") == ""
        assert client.received_messages["seqassist/status"][-1] == {"completion": "off", "hover": "off"}
        refused = [refusal["setting"] for refusal in client.received_messages["seqassist/settingRefused"]]
        assert refused == ["completion", "hover", "threads"] and not client.messages


def test_unavailable_device_leaves_the_features_on_the_cpu(start_server, root, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with start_server(options={"device": "cuda"}) as client:
        assert client.open_and_get_ghost_text(root / "new.md", "For more informa").startswith("tion")
        assert "seqassist.device is not applied" in client.messages[0] and 'Set it to "cpu"' in client.messages[0]


def test_root_that_is_the_home_directory_is_neither_scanned_nor_watched(start_server, root, monkeypatch):
    monkeypatch.setenv("HOME", str(root))
    for directory, expected in ((root, False), (root / "private", True)):
        with start_server(root=directory, capabilities=WATCHER_CAPABILITIES) as client:
            wait_for_index(client, root)
            assert (
                is_offered(client, root, PRIVATE_SENTENCE)
                == ("client/registerCapability" in client.received_messages)
                == expected
            )


def test_unreadable_rules_are_reported(start_server, root):
    (root / "private/.gitignore").write_text("hr.md", encoding="utf-16")
    with start_server(root=root) as client:
        wait_for_index(client, root)
        assert not is_offered(client, root, PRIVATE_SENTENCE)
        assert len(client.messages) == 1 and "private/.gitignore is not a regular UTF-8 file" in client.messages[0]


FAILING_SERVER = """
from seqassist.cli.main import main
from seqassist.engine.filesystem.directory_walk import FileEntry

def raise_error(self):
    raise KeyError("document text")

FileEntry.read = raise_error
main()
"""


def test_indexing_error_is_reported_and_indexing_continues(root):
    with Client([sys.executable, "-c", FAILING_SERVER, "serve"], root) as client:
        wait_for_index(client, root)
        assert len(client.messages) == 1 and "KeyError" in client.messages[0] and "text" not in client.messages[0]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_quick_changes_of_settings_do_not_accumulate_models(start_server, root):
    path = root / "new.md"
    params = {"textDocument": {"uri": path.as_uri()}, "position": get_end_position("For m")}
    with start_server() as client:
        assert client.open_and_get_ghost_text(path, "For more informa") and client.hover(
            path, get_end_position("For m")
        )
        initial_megabytes = client.get_peak_megabytes()
        for index in range(12):
            send_settings(client, {"threads": 1 + index % 2, "hover": index % 3 != 1})
            client.send_request("textDocument/hover", **params)
            client.send_request("textDocument/inlineCompletion", **params, context={"triggerKind": 2})
            time.sleep(0.1)
        assert client.hover(path, get_end_position("For m")) and client.open_and_get_ghost_text(
            path, "For more informa"
        )
        assert client.get_peak_megabytes() < 1.5 * initial_megabytes


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_features_that_are_off_load_no_model(start_server, root):
    with start_server(options={"completion": False, "hover": False}) as client:
        assert client.open_and_get_ghost_text(root / "new.md", "For more informa") == ""
        assert "onnxruntime" not in (root / f"/proc/{client.process.pid}/maps").read_text()
