"""Fixtures for the training tests."""

import pytest


@pytest.fixture
def skip_export(monkeypatch):
    """Replace the slow ONNX export and the evaluation of the exported completion model."""
    # Imported here so that tests without this fixture do not load torch.
    from seqassist.engine.training import pipeline
    from seqassist.engine.training.task import Evaluation

    monkeypatch.setattr(pipeline, "export_model", lambda *_: {})
    monkeypatch.setattr(pipeline.CompletionTask, "evaluate_model", lambda *_: Evaluation(0))
