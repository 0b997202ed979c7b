"""Tests models and runs of format version 1. The expected outputs are those of the commit that wrote them."""

import json
import shutil
from pathlib import Path

import pytest
from lsp_client import Client, get_end_position

from seqassist.engine import Completer, Translator

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures/format-1"
CONTINUATION = " a copy of the result. The default value is used"
ENGLISH = "The horse calls the bird."
JAPANESE = "「馬」が「鳥」を呼びます。"


@pytest.mark.parametrize(
    ("architecture", "expected"),
    [
        ("lstm-transformer", CONTINUATION),
        ("transformer", CONTINUATION),
        ("lstm", CONTINUATION),
        ("llama", CONTINUATION + " instead. The default value is used"),
    ],
)
def test_a_completion_model_gives_its_original_output(seqassist, architecture, expected):
    options = ["--model", FIXTURES_DIRECTORY / architecture, "--threads", 1]
    assert seqassist("complete", "Please send the rep", *options).stdout == "ort on Monday.\n"
    generated = seqassist("generate", "The client keeps", "--tokens", 20, "--temperature", 0, *options)
    assert generated.stdout == expected + "\n"


@pytest.mark.parametrize(("architecture", "expected_weight"), [("transformer-lstm", 0.953), ("gru-attention", 0.47)])
def test_a_translation_model_gives_its_original_output(seqassist, architecture, expected_weight):
    result = json.loads(seqassist("translate", ENGLISH, "--json", "--model", FIXTURES_DIRECTORY / architecture).stdout)
    assert result["translation"] == JAPANESE
    assert result["alignment"][0] == {
        "source": [4, 9],
        "target": [1, 2],
        "weight": pytest.approx(expected_weight, abs=0.05),
    }


@pytest.mark.parametrize(
    ("completion", "translation"),
    [
        ("lstm-transformer", "transformer-lstm"),
        ("transformer", "gru-attention"),
        ("lstm", "transformer-lstm"),
        ("llama", "gru-attention"),
    ],
)
def test_the_server_serves_each_model(program, tmp_path, completion, translation):
    command = [
        *program,
        "serve",
        "--model",
        str(FIXTURES_DIRECTORY / completion),
        "--model",
        str(FIXTURES_DIRECTORY / translation),
    ]
    with Client(command) as client:
        client.open(tmp_path / "a.md", "We walked to the stat")
        assert client.get_ghost_text(tmp_path / "a.md", get_end_position("We walked to the stat")).startswith(
            "ion in the rain"
        )
        client.open(tmp_path / "b.md", ENGLISH)
        assert "「鳥」を呼びます。" in client.hover(tmp_path / "b.md", get_end_position("The h"))["contents"]["value"]


@pytest.mark.parametrize(
    ("task", "architecture", "was_killed"),
    [("completion", "lstm-transformer", False), ("translation", "transformer-lstm", True)],
)
def test_a_run_resumes(seqassist, tmp_path, task, architecture, was_killed):
    from seqassist.engine.training.checkpoint import read_metadata

    output_directory = tmp_path / "run"
    subdirectory = "training" if was_killed else ""  # a killed run has exported nothing
    shutil.copytree(FIXTURES_DIRECTORY / architecture / subdirectory, output_directory / subdirectory)
    (output_directory / "training/.gitignore").write_text("*\n")
    options = ["--steps", 104, "--encoding", "cp932", "--threads", 1, "--device", "cpu"]
    result = seqassist("train", task, "--out", output_directory, "--resume", *options)
    assert (result.returncode, result.stderr) == (0, "")
    assert read_metadata(output_directory / "training/latest.safetensors")["step"] == 104
    if task == "completion":
        assert Completer(output_directory, 1).complete("Please send the rep").startswith("ort on Monday")
    else:
        assert Translator(output_directory, 1).translate(ENGLISH).translation == JAPANESE
