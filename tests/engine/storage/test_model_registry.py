"""Tests the summaries of stored models."""

import json

from seqassist.engine.models.config import LlamaConfig
from seqassist.engine.storage import ModelSummary, describe_models, model_registry
from seqassist.engine.storage.model_directory import serialize_config


def test_bundled_models_precede_user_models_of_each_status(tmp_path, monkeypatch):
    config = LlamaConfig()
    stored_config = serialize_config(config)
    files = {
        "a/config.json": json.dumps(stored_config | {"training": {"steps": 7}}),
        "a/weights.safetensors": "123",
        "b/config.json": json.dumps(stored_config),
        "b/weights.safetensors": "12",
        "c/training/run.json": json.dumps(stored_config),
        "d/config.json": "{",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "empty").mkdir()
    monkeypatch.setattr(model_registry, "get_user_models_directory", lambda: tmp_path)
    summaries = describe_models()
    assert [summary.config.task for summary in summaries[:2]] == ["completion", "translation"]
    assert summaries[2:] == [
        ModelSummary(tmp_path / "a", "trained", config, weights_bytes=3, step_count=7),
        ModelSummary(tmp_path / "b", "imported", config, weights_bytes=2),
        ModelSummary(tmp_path / "c", "unfinished", config),
        ModelSummary(tmp_path / "d", "damaged"),
    ]
