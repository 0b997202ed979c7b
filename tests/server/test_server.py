"""The real server process, with the bundled models."""

import re
import sys
from pathlib import Path

import pytest
from lsp_client import CAPABILITIES, get_end_position
from polling import wait_until

SENTENCE = "My sister bought a big car yesterday."
DOCUMENT_PATH = Path("/notes/note.md").absolute()


def open_and_hover(client, text, word, path=DOCUMENT_PATH):
    """Open `path` with `text`, and return the hover at the first occurrence of `word`."""
    client.open(path, text)
    return client.hover(path, get_end_position(text[: text.index(word) + 1]))


def get_highlighted_words(response):
    """Return the highlighted words of the Markdown hover `response`."""
    return re.findall(r"【\*\*(.*?)\*\*】", response["contents"]["value"])


def test_typing_one_character_at_a_time_gets_ghost_text(client):
    text = "🙂 Read the guide.\r\nFor more informa"
    client.open(DOCUMENT_PATH, "")
    for index, character in enumerate(text):
        if character != "\r":
            client.insert(
                DOCUMENT_PATH,
                get_end_position(text[: index - (character == "\n")]),
                "\r\n" if character == "\n" else character,
            )
            suggestion = client.get_ghost_text(DOCUMENT_PATH, get_end_position(text[: index + 1]))
    assert suggestion.startswith("tion")


def test_several_changes_and_a_full_change_apply_in_order(client):
    client.open(DOCUMENT_PATH, "unrelated")
    lsp_range = {"start": {"line": 0, "character": 4}, "end": {"line": 0, "character": 8}}
    changes = [{"text": "For less informa"}, {"range": lsp_range, "text": "more"}]
    client.notify(
        "textDocument/didChange", textDocument={"uri": DOCUMENT_PATH.as_uri(), "version": 1}, contentChanges=changes
    )
    assert client.get_ghost_text(DOCUMENT_PATH, get_end_position("For more informa")).startswith("tion")


def test_ghost_text_extends_the_selected_completion_item(client):
    client.open(DOCUMENT_PATH, "For more informa")
    selected_item = {
        "range": {"start": get_end_position("For more "), "end": get_end_position("For more informa")},
        "text": "informat",
    }
    context = {"triggerKind": 2, "selectedCompletionInfo": selected_item}
    document = {"uri": DOCUMENT_PATH.as_uri()}
    [item] = client.request(
        "textDocument/inlineCompletion", textDocument=document, position=selected_item["range"]["end"], context=context
    )["items"]
    assert item["insertText"].startswith("information") and item["range"] == selected_item["range"]


def test_completion_list_replaces_the_word_prefix(client):
    client.open(DOCUMENT_PATH, "For more informa")
    response = client.request(
        "textDocument/completion", textDocument={"uri": DOCUMENT_PATH.as_uri()}, position=get_end_position("x" * 16)
    )
    edit = response["items"][0]["textEdit"]
    assert edit["newText"].startswith("information")
    assert (edit["range"]["start"]["character"], edit["range"]["end"]["character"]) == (9, 16)


@pytest.mark.parametrize(
    ("name", "text", "expects_ghost_text"),
    [
        ("a.py", "# For more informa", True),
        ("a.py", "x = more_informa", False),
        ("a.md", "```\nFor more informa", False),
    ],
)
def test_ghost_text_is_for_prose_only(client, name, text, expects_ghost_text):
    assert bool(client.open_and_get_ghost_text(DOCUMENT_PATH.with_name(name), text)) == expects_ghost_text


def test_hover_highlights_the_aligned_word(client):
    car_hover = open_and_hover(client, SENTENCE, "car")
    sister_hover = open_and_hover(client, SENTENCE, "sister")
    assert get_highlighted_words(car_hover) == ["車"]
    assert get_highlighted_words(sister_hover) in (["姉"], ["妹"])
    assert car_hover["range"] == {"start": {"line": 0, "character": 23}, "end": {"line": 0, "character": 26}}


def test_hover_and_sentence_range_show_which_english_was_translated(client):
    text = "x = 1\n# It rained. My sister bought a\n# big car yesterday. It is red.\n"
    path = DOCUMENT_PATH.with_name("a.py")
    paragraphs = open_and_hover(client, text, "car", path)["contents"]["value"].split("\n\n")
    assert "原文: My sister bought a big car yesterday." in paragraphs[1:]
    sentence_range, code_range = (
        client.request("seqassist/sentenceRange", textDocument={"uri": path.as_uri()}, position=position)
        for position in ({"line": 2, "character": 7}, {"line": 0, "character": 0})
    )
    assert sentence_range == {"start": {"line": 1, "character": 13}, "end": {"line": 2, "character": 20}}
    assert code_range is None


def test_wrapped_comment_has_the_same_hover_as_one_line(client):
    wrapped = open_and_hover(
        client, "x = 1\n# My sister bought a\n# big car yesterday.\n", "car", DOCUMENT_PATH.with_name("a.py")
    )
    assert wrapped["contents"] == open_and_hover(client, SENTENCE, "car")["contents"]


@pytest.mark.parametrize(
    ("text", "word"), [("```\nbig car\n```", "car"), ("これは車です。", "車"), ("A car  here", "r ")]
)
def test_code_japanese_and_spaces_get_no_hover(client, text, word):
    assert open_and_hover(client, text, word) is None


@pytest.mark.parametrize(
    ("capabilities", "character", "expected_highlight"),
    [
        ({"general": {"positionEncodings": ["utf-8"]}}, 28, "【車】"),
        ({"general": {"positionEncodings": ["utf-32"]}, **CAPABILITIES}, 25, "【**車**】"),
        ({"general": {"markdown": {"parser": "marked", "allowedTags": ["span"]}}, **CAPABILITIES}, 26, ';">車</span>'),
    ],
)
def test_each_client_gets_its_own_encoding_and_markup(start_server, capabilities, character, expected_highlight):
    with start_server(capabilities=capabilities) as client:
        client.open(DOCUMENT_PATH, "🙂 My sister bought a red car yesterday.")
        response = client.hover(DOCUMENT_PATH, {"line": 0, "character": character})
    assert expected_highlight in response["contents"]["value"]
    assert response["range"]["start"]["character"] == character


def test_closed_document_is_not_read_from_disk(client, tmp_path):
    path = tmp_path / "closed.md"
    path.write_text(SENTENCE)
    client.open(path, SENTENCE)
    client.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})
    assert client.hover(path, get_end_position("My s")) is None
    assert client.get_ghost_text(path, get_end_position(SENTENCE)) == ""


def test_settings_apply_without_a_restart_and_invalid_ones_are_reported(start_server):
    with start_server(options={"completion": False}) as client:
        client.notify("workspace/didChangeConfiguration", settings={"another-server": {}})
        assert not client.open_and_get_ghost_text(DOCUMENT_PATH, "For more informa")
        client.notify("workspace/didChangeConfiguration", settings={"seqassist": {"completion": True, "hover": False}})
        client.notify("workspace/didChangeConfiguration", settings={"seqassist": {"threads": "many"}})
        assert client.open_and_get_ghost_text(DOCUMENT_PATH, "For more informa")
        assert open_and_hover(client, SENTENCE, "car") is None
        assert client.messages == ["seqassist: the setting seqassist.threads must be a number from 0 to 256"]


def test_features_are_enabled_by_language(start_server):
    with start_server(options={"completion": {"markdown": False}, "hover": {"*": False, "markdown": True}}) as client:
        assert not client.open_and_get_ghost_text(DOCUMENT_PATH, "For more informa")
        assert open_and_hover(client, SENTENCE, "car")
        text_path = DOCUMENT_PATH.with_suffix(".txt")
        assert client.open_and_get_ghost_text(text_path, "For more informa")
        assert not open_and_hover(client, SENTENCE, "car", text_path)


def test_status_is_sent_to_a_client_with_the_capability(start_server, corrupt_model_factory):
    corrupt_directory = str(corrupt_model_factory("translation", cut="decode.onnx"))
    with start_server(capabilities={"experimental": {"seqassistStatus": True}}) as client:

        def has_status(completion, translation):
            client.open_and_get_ghost_text(DOCUMENT_PATH, "For")
            open_and_hover(client, SENTENCE, "car")
            return client.received_messages["seqassist/status"][-1] == {"completion": completion, "hover": translation}

        wait_until(lambda: has_status("ready", "ready"))
        assert client.received_messages["seqassist/status"][0]["hover"] == "loading"
        client.notify("workspace/didChangeConfiguration", settings={"completion": False, "models": [corrupt_directory]})
        wait_until(lambda: has_status("off", "failed"))


def translate_range(client, text, start, end, path=DOCUMENT_PATH):
    """Open `path` with `text`, and return the translation of its offsets `start` to `end`."""
    client.open(path, text)
    lsp_range = {"start": get_end_position(text[:start]), "end": get_end_position(text[:end])}
    return client.request("seqassist/translate", textDocument={"uri": path.as_uri()}, range=lsp_range)


def test_selection_is_translated_without_comment_markers(client, translator):
    text = "x = 1\n# My sister bought a\n# big car yesterday.\n#\n# I am a student. Not this.\n"
    response = translate_range(client, text, 0, text.index("Not"), DOCUMENT_PATH.with_name("a.py"))
    assert response["text"] == translator.translate(f"{SENTENCE}\n\nI am a student.").translation
    first = response["sentences"][0]
    assert first["range"] == {"start": {"line": 1, "character": 2}, "end": {"line": 2, "character": 20}}
    english = [first["source"][slice(*word)] for word in first["sourceWords"]]
    japanese = [first["translation"][slice(*word)] for word in first["targetWords"]]
    assert [english.index("car"), japanese.index("車")] in first["links"]
    assert first["weights"][japanese.index("車")][english.index("car")] > 0.3


@pytest.mark.parametrize(
    ("text", "start", "end", "expected_sources"),
    [
        ("# One cat. Two dogs.", 13, 13, ["Two dogs."]),
        ("# One cat. Two dogs.", 20, 20, ["Two dogs."]),
        ("# One cat. Two dogs.", 6, 14, ["cat.", "Two"]),
        ("x = 'File not found'", 5, 19, ["File not found"]),
        ("x = 1", 2, 2, None),
        ("# これは車です。", 0, 9, None),
    ],
)
def test_selection_determines_the_source_sentences(client, text, start, end, expected_sources):
    response = translate_range(client, text, start, end, DOCUMENT_PATH.with_name("a.py"))
    assert (response and [sentence["source"] for sentence in response["sentences"]]) == expected_sources


@pytest.mark.parametrize("sentence", ["Read [the guide](a.md)", "Read **the guide.**", "Read `it`"])
def test_translated_range_ends_after_the_closing_markup(client, sentence):
    response = translate_range(client, f"{sentence}\n\nMore.", 1, 1)
    assert response["sentences"][0]["range"]["end"] == get_end_position(sentence)


def test_selection_over_the_limit_is_refused(client):
    with pytest.raises(RuntimeError, match="the limit is 50,000"):
        translate_range(client, "word " * 20_000, 0, 100_000)


def test_aligned_words_include_the_hovered_word(client):
    word_range = open_and_hover(client, SENTENCE, "car")["range"]
    words = client.request(
        "seqassist/alignedWords", textDocument={"uri": DOCUMENT_PATH.as_uri()}, position=word_range["start"]
    )
    assert word_range in words and all(word["start"]["character"] > 10 for word in words)


def test_corrupt_model_is_reported_and_the_other_feature_works(start_server, corrupt_model_factory):
    directory = corrupt_model_factory("translation", cut="weights.safetensors")
    with start_server("--model", directory) as client:
        assert open_and_hover(client, SENTENCE, "car") is None
        assert client.open_and_get_ghost_text(DOCUMENT_PATH, "For more informa")
        assert len(client.messages) == 1 and str(directory) in client.messages[0]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_serving_loads_no_torch_opens_no_network_socket_and_writes_no_file(start_server, monkeypatch, tmp_path):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    monkeypatch.delenv("CI", raising=False)  # ONNX Runtime sends no telemetry if CI is set
    monkeypatch.setenv("HOME", str(tmp_path))
    with start_server() as client:
        assert client.open_and_get_ghost_text(DOCUMENT_PATH, "For more informa")
        assert open_and_hover(client, SENTENCE, "car")
        process = Path(f"/proc/{client.process.pid}")
        assert "libtorch" not in (process / "maps").read_text()
        sockets = set(
            re.findall(r"socket:\[(\d+)\]", " ".join(str(fd.readlink()) for fd in (process / "fd").iterdir()))
        )
        assert sockets <= set((process / "net/unix").read_text().split())  # asyncio wakes itself through a local pair
        assert not [*tmp_path.iterdir(), *Path(client.user_directory.name).iterdir()]
        assert client.get_peak_megabytes() < 250


def test_index_follows_workspace_files_and_open_documents(start_server, tmp_path):
    def is_offered(sentence):
        prefix, _, last_word = sentence.rpartition(" ")
        return client.open_and_get_ghost_text(DOCUMENT_PATH, f"{prefix} {last_word[0]}").startswith(last_word[1:])

    file_sentence = "The Quillhaven scheduler restarts failed"
    editor_sentence = "Our Vorndrake gateway drops stale"
    root = tmp_path / "C# 100%25"
    root.mkdir()
    file_path = root / "team.md"
    open_path = root / "other.md"
    file_path.write_text(f"{file_sentence} jobs.\n" * 2)
    with start_server(root=root) as client:
        wait_until(lambda: is_offered(file_sentence))
        client.open(open_path, "")
        client.insert(open_path, get_end_position(""), f"{editor_sentence} requests.\n" * 2)
        wait_until(lambda: is_offered(editor_sentence))
        file_path.unlink()
        client.notify("workspace/didChangeWatchedFiles", changes=[{"uri": file_path.as_uri(), "type": 3}])
        client.notify("textDocument/didClose", textDocument={"uri": open_path.as_uri()})
        wait_until(lambda: not is_offered(file_sentence) and not is_offered(editor_sentence))


def test_secret_file_gets_no_suggestions(client):
    assert not client.open_and_get_ghost_text(DOCUMENT_PATH.with_name(".env.local"), "# For more informa")


def test_hover_shows_the_dictionary_entry(client):
    assert "*buy*: 買う" in open_and_hover(client, SENTENCE, "bought")["contents"]["value"]
