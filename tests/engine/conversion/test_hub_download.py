"""Tests which model names are requested from the hub. Its client is a mock, so nothing is sent."""

from pathlib import Path

import huggingface_hub
import pytest

from seqassist.engine import SeqassistError
from seqassist.engine.conversion.hub_download import resolve_model_source


@pytest.fixture
def requested_names(tmp_path, monkeypatch):
    names = []
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **_: names.append(name) or "cache")
    (tmp_path / "models/acme").mkdir(parents=True)
    (tmp_path / "huggingface").mkdir()
    monkeypatch.chdir(tmp_path)
    return names


@pytest.mark.parametrize(
    "name",
    [
        "acme",
        "models/amce",
        "modles/acme",
        "./acme",
        "../acme",
        "~/absent",
        "/absent",
        "a/b/c",
        "acme/",
        "a\\b",
        "C:/a",
    ],
)
def test_a_mistyped_path_is_never_sent(requested_names, name):
    with pytest.raises(SeqassistError, match="is not a directory"):
        resolve_model_source(name)
    assert requested_names == []


@pytest.mark.parametrize(
    "name",
    [
        "HuggingFaceTB/SmolLM2-135M",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "hf://models/acme",
        "hf://gpt2",
    ],
)
def test_a_hub_name_is_downloaded(requested_names, name):
    assert resolve_model_source(name) == Path("cache")
    assert requested_names == [name.removeprefix("hf://")]


def test_an_existing_directory_is_used(requested_names):
    assert resolve_model_source("models/acme") == Path("models/acme")
    assert requested_names == []
