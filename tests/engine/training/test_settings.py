"""The `--set` keys, their tables in the manual, the schedule, and `run.json`."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest

from seqassist.engine import SeqassistError
from seqassist.engine.models.config import CONFIG_BY_ARCHITECTURE
from seqassist.engine.training import RunOptions
from seqassist.engine.training.hyperparameters import (
    CONTINUED_PRETRAINING_DEFAULTS,
    FINE_TUNING_DEFAULTS,
    Hyperparameters,
)
from seqassist.engine.training.run_manifest import RunManifest

REPOSITORY_ROOT = Path(__file__).parents[3]


def read_documented_defaults(heading):
    """Return the defaults in the table under `heading` of the manual, by column name and then by key."""
    manual = (REPOSITORY_ROOT / "docs/training.md").read_text(encoding="utf-8")
    table = re.search(rf"^### {heading}\n.*?((?:^\|[^\n]*\n)+)", manual, re.MULTILINE | re.DOTALL)[1]
    header, _, *rows = ([cell.strip(" `") for cell in line.strip("|").split("|")] for line in table.splitlines())
    assert header[:3] == ["Key", "Meaning", "Unit"]
    assert all(row[1] and row[2] for row in rows)
    return {
        name: {row[0]: float(row[index]) if row[index][0].isdigit() else row[index] for row in rows if row[index]}
        for index, name in enumerate(header[3:], 3)
    }


def test_manual_lists_the_shape_defaults_of_each_trainable_architecture():
    expected = {name: asdict(config()) for name, config in CONFIG_BY_ARCHITECTURE.items() if not config.is_imported}
    assert read_documented_defaults("Model shape") == expected


def test_manual_lists_the_hyperparameter_defaults_of_each_mode():
    assert read_documented_defaults("Hyperparameters") == {
        "From scratch": asdict(Hyperparameters()),
        "Fine-tuning": asdict(FINE_TUNING_DEFAULTS),
        "Continued pretraining": asdict(CONTINUED_PRETRAINING_DEFAULTS) | {"seed": "CRC-32 of the base weights"},
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"depth": "2"}, "invalid --set key 'depth'"),
        ({"width": "1.5"}, "width must be an integer, got '1.5'"),
        ({"rate": "0"}, "rate must be > 0, got 0"),
        ({"patience": "-1"}, "patience must be >= 0, got -1"),
        ({"most_drift": "0.1"}, "most_drift requires a base model"),
    ],
)
def test_invalid_setting_is_rejected_by_name(settings, message):
    with pytest.raises(SeqassistError, match=re.escape(message)):
        RunOptions("completion", [], settings=settings).resolve_settings(None)


def test_learning_rate_is_constant_and_then_decays_to_zero():
    scales = [Hyperparameters().get_learning_rate_scale(100, fraction) for fraction in (0.1, 0.75, 0.875, 1)]
    assert scales == [1, 1, 0.5, 0]


@pytest.mark.parametrize("base_model_keys", [{}, {"before": 31.5, "calibration": [0.5, -1.0]}])
def test_run_manifest_round_trips_format_1(tmp_path, base_model_keys):
    fixture = REPOSITORY_ROOT / "tests/fixtures/format-1/transformer-lstm/training/run.json"
    expected = json.loads(fixture.read_bytes()) | base_model_keys
    (tmp_path / "original.json").write_text(json.dumps(expected))
    RunManifest.load(tmp_path / "original.json").save(tmp_path / "saved.json")
    assert json.loads((tmp_path / "saved.json").read_bytes()) == expected
