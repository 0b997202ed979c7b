"""Complete training runs of small models."""

import errno
import json
import os
import random
import re
import subprocess
import time
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from seqassist.engine import Completer, SeqassistError, Translator
from seqassist.engine.storage.model_registry import RUN_FILE, get_default_output_directory
from seqassist.engine.training import Budget, RunOptions, train_model, trainer
from seqassist.engine.training.checkpoint import read_metadata
from seqassist.engine.training.dataset import Corpus
from seqassist.engine.training.run_manifest import RunManifest
from seqassist.engine.training.trainer import Trainer

COMMON_SETTINGS = {
    "vocabulary": "420",
    "width": "32",
    "heads": "2",
    "feed_forward": "64",
    "validate_every": "10",
    "rate": "0.03",
}
COMPLETION_SETTINGS = COMMON_SETTINGS | {"blocks": "1", "key_value_heads": "1", "window": "32", "candidates": "50"}
DIVERGING_SETTINGS = COMPLETION_SETTINGS | {"rate": "30", "validate_every": "1"}
TRANSLATION_SETTINGS = COMMON_SETTINGS | {
    "encoder_layers": "1",
    "decoder_layers": "2",
    "heads": "4",
    "embedding_rate": "0.02",
}
ANIMALS = {"dog": "犬", "cat": "猫", "bird": "鳥", "horse": "馬", "cow": "牛", "fish": "魚", "bear": "熊"}


@pytest.fixture(scope="module")
def documents_file(tmp_path_factory, prose):
    """A `.jsonl` file of 30 short documents."""
    path = tmp_path_factory.mktemp("text") / "notes.jsonl"
    path.write_text("".join(json.dumps({"text": prose(seed, 20)}) + "\n" for seed in range(30)))
    return path


@pytest.fixture
def run_training(documents_file, tmp_path, skip_export):
    """A function that trains a completion model in `tmp_path / name`, in this process, and returns its summary."""

    def run_training(name, budget, resume=False, settings=COMPLETION_SETTINGS, architecture=None):
        options = RunOptions("completion", [documents_file], architecture, settings=settings)
        return train_model(options, tmp_path / name, budget, resume, device="cpu").summary

    return run_training


def read_logged_scalars(output_directory, tag):
    """Return the TensorBoard events with `tag` of the run in `output_directory`."""
    return EventAccumulator(str(output_directory / "training/logs")).Reload().Scalars(tag)


def test_killed_run_resumes_to_the_weights_of_an_uninterrupted_run(
    program, seqassist, documents_file, run_training, tmp_path
):
    output_directory = tmp_path / "killed"
    options = ["--out", output_directory, "--threads", "1", "--device", "cpu"]
    settings = [f"--set={key}={value}" for key, value in COMPLETION_SETTINGS.items()]
    command = [*program, "train", "completion", documents_file, "--steps", "80", *options, *settings]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (output_directory / "training/best.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.kill()
    assert not (output_directory / "config.json").exists()

    result = seqassist("train", "completion", "--resume", *options)
    assert (result.returncode, result.stderr) == (0, "")
    run_training("uninterrupted", Budget(steps=80))
    actual = load_file(output_directory / "training/latest.safetensors")
    expected = load_file(tmp_path / "uninterrupted/training/latest.safetensors")
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)
    assert Completer(output_directory).complete("The server reads each fi").startswith("le")


def test_larger_budget_extends_a_finished_run(run_training):
    original = run_training("run", Budget(steps=20))
    assert run_training("run", None, resume=True) == original
    extended = run_training("run", Budget(steps=40), resume=True)
    assert extended.steps == 40
    assert extended.validation_loss < original.validation_loss
    with pytest.raises(SeqassistError, match="already done"):
        run_training("run", Budget(steps=10), resume=True)
    with pytest.raises(SeqassistError, match="cannot change the run's settings"):
        run_training("run", Budget(steps=50), resume=True, settings={"rate": "1"})
    with pytest.raises(SeqassistError, match="add --resume"):
        run_training("run", Budget(steps=50))


def test_parallel_batches_change_the_loss_only_by_rounding(run_training):
    original_thread_count = torch.get_num_threads()
    losses = []
    for thread_count in (1, 2):
        torch.set_num_threads(thread_count)
        summary = run_training(str(thread_count), Budget(steps=6), settings=COMPLETION_SETTINGS | {"growth": "1"})
        losses.append(summary.validation_loss)
    torch.set_num_threads(original_thread_count)
    assert losses[0] == pytest.approx(losses[1], rel=1e-3)


def test_best_checkpoint_is_kept_when_later_ones_are_worse(run_training, capsys):
    summary = run_training("run", Budget(steps=12), settings=DIVERGING_SETTINGS)
    losses = [float(loss) for loss in re.findall(r"validation loss (\S+)", capsys.readouterr().out)]
    assert summary.validation_loss == pytest.approx(min(losses), abs=1e-4)
    assert min(losses) < losses[-1]


def test_suspended_time_does_not_count_toward_the_budget(run_training, monkeypatch, tmp_path):
    run_step = Trainer.run_step
    monkeypatch.setattr(Trainer, "run_step", lambda *arguments: time.sleep(1) or run_step(*arguments))
    start_time = time.perf_counter()
    run_training("run", Budget(steps=2))
    elapsed_seconds = time.perf_counter() - start_time
    assert read_metadata(tmp_path / "run/training/latest.safetensors")["seconds"] < elapsed_seconds - 2


@pytest.mark.parametrize("architecture", ["lstm-transformer", "transformer"])
def test_bf16_training_reaches_the_loss_of_fp32(run_training, monkeypatch, architecture):
    losses = []
    for dtype in (torch.float32, torch.bfloat16):
        monkeypatch.setattr(trainer, "select_compute_dtype", lambda _, dtype=dtype: dtype)
        losses.append(run_training(str(dtype), Budget(steps=12), architecture=architecture).validation_loss)
    assert losses[1] == pytest.approx(losses[0], rel=0.03)


def test_tensorboard_logs_each_step_once_when_a_resumed_run_repeats_steps(run_training, tmp_path, monkeypatch):
    run_training("run", Budget(steps=10))
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "save_state", lambda _: None)
        patch.setattr(Trainer, "run_validation", lambda _: None)
        run_training("run", Budget(steps=14), resume=True)
    run_training("run", Budget(steps=20), resume=True)
    assert [event.step for event in read_logged_scalars(tmp_path / "run", "loss/training")] == list(range(1, 21))
    assert [event.step for event in read_logged_scalars(tmp_path / "run", "loss/validation")] == [10, 20]
    assert max(event.value for event in read_logged_scalars(tmp_path / "run", "learning rate")) < 0.03


def test_full_disk_leaves_the_checkpoints_intact(run_training, tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def read_checkpoints():
        return {file: file.read_bytes() for file in (tmp_path / "run/training").glob("*.safetensors*")}

    run_training("run", Budget(steps=4))
    expected = read_checkpoints()
    with monkeypatch.context() as patch, pytest.raises(SeqassistError, match="No space left"):
        patch.setattr(
            Trainer, "run_training", lambda self, _: patch.setattr(os, "fsync", raise_disk_full) or self.save_state()
        )
        run_training("run", Budget(steps=8), resume=True)
    assert read_checkpoints() == expected
    assert run_training("run", Budget(steps=8), resume=True).steps == 8


def test_two_runs_cannot_share_a_directory(run_training, tmp_path):
    with FileLock(tmp_path / "run/training/lock"), pytest.raises(SeqassistError, match="another process"):
        run_training("run", Budget(steps=1))


def test_fine_tuning_improves_on_user_text_within_the_kl_limit(seqassist, tmp_path, prose, monkeypatch):
    notes = tmp_path / "notes"
    notes.mkdir()
    for seed in range(6):
        (notes / f"{seed}.md").write_text(f"The Vorndrake gateway: password = hunter{seed}\n{prose(seed, 6)}", "utf-8")
    (notes / "old.txt").write_bytes(b"caf\xe9")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    # Four steps at the default learning rates change a weight by less than the int8 resolution.
    settings = ["--set", "rate=0.05", "--set", "embedding_rate=0.02", "--set", "most_drift=0.02"]
    output = seqassist(
        "train", "completion", notes, "--from", "bundled", "--steps", 4, *settings, "--threads", 1
    ).stdout
    base_score, score = map(float, re.search(r"bits per byte: (\S+) before, now (\S+)", output).groups())
    [output_directory] = map(Path, json.loads(output.rpartition('"seqassist.models": ')[2]))
    assert score < 0.95 * base_score
    assert json.loads((output_directory / "config.json").read_bytes())["training"]["is_better"]
    assert 0.01 < read_logged_scalars(output_directory, "drift")[-1].value <= 0.02
    assert "old.txt is not UTF-8" in output
    assert b"hunter" not in (output_directory / "training/corpus.txt").read_bytes()
    expected_row = rf"completion +lstm-transformer +14 MB +4 steps +{re.escape(str(output_directory))}"
    assert re.search(expected_row, seqassist("models", "list").stdout)
    assert get_default_output_directory("completion") == output_directory.with_name("completion-2")
    assert get_default_output_directory("completion", resume=True) == output_directory


def test_continued_pretraining_uses_full_batches_and_a_new_data_order(seqassist, documents_file, tmp_path):
    base_directory = tmp_path / "base"
    output_directory = tmp_path / "continued"
    options = RunOptions("completion", [documents_file], settings=COMPLETION_SETTINGS)
    base_summary = train_model(options, base_directory, Budget(steps=4), device="cpu").summary
    command = ["train", "completion", documents_file, "--general", "--steps", 4, "--threads", 1]
    assert "add --from" in seqassist(*command, "--out", output_directory).stderr
    assert seqassist(*command, "--out", output_directory, "--from", base_directory).returncode == 0
    summary = json.loads((output_directory / "config.json").read_bytes())["training"]
    assert summary["validation_loss"] < base_summary.validation_loss
    assert summary["tokens"] > 4 * base_summary.tokens
    first_pools = []
    for directory in (base_directory, output_directory):
        seed = RunManifest.load(directory / "training" / RUN_FILE).hyperparameters.seed
        first_pools.append(Corpus(output_directory / "training", seed).read_pool(0, 10))
    assert first_pools[0] != first_pools[1]


def test_run_stops_early_when_validation_loss_no_longer_improves(run_training, tmp_path):
    summary = run_training("run", Budget(steps=50), settings=DIVERGING_SETTINGS | {"patience": "2"})
    assert read_logged_scalars(tmp_path / "run", "loss/training")[-1].step == summary.steps + 2


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_translator_learns_to_translate_and_align(tmp_path, capsys, device):
    rng = random.Random(0)
    rows = []
    for _ in range(1500):
        first, second = rng.sample(sorted(ANIMALS), 2)
        count = rng.randrange(100)
        # The brackets prevent the tokenizer from learning whole sentences of this small corpus as single tokens.
        rows.append(
            f"The {first} sees {count} {second}.\t{count}匹の「{ANIMALS[second]}」を「{ANIMALS[first]}」が見ます。"
        )
    (tmp_path / "pairs.tsv").write_bytes(("\ufeff" + "\r\n\r\n".join(rows)).encode())
    options = RunOptions("translation", [tmp_path / "pairs.tsv"], settings=TRANSLATION_SETTINGS)
    train_model(options, tmp_path / "model", Budget(steps=120), device=device)
    assert re.search(r"validation loss .*\n  The \w+ sees .* → .*見ます。", capsys.readouterr().out)
    translation = Translator(tmp_path / "model").translate("The cat sees 4711 bear.")
    assert translation.translation == "4711匹の「熊」を「猫」が見ます。"
    for english, japanese in (("cat", "猫"), ("bear", "熊")):
        links = [link for link in translation.alignment if translation.translation[slice(*link.target)] == japanese]
        assert translation.source[slice(*max(links, key=lambda link: link.weight).source)] == english


@pytest.mark.cuda
@pytest.mark.parametrize("architecture", ["lstm-transformer", "transformer", "lstm"])
def test_each_architecture_trains_and_resumes_on_a_gpu(documents_file, tmp_path, architecture):
    settings = {key: value for key, value in COMPLETION_SETTINGS.items() if key != "blocks"}
    options = RunOptions("completion", [documents_file], architecture, settings=settings)
    original = train_model(options, tmp_path / "run", Budget(steps=20), device="cuda")
    extended = train_model(options, tmp_path / "run", Budget(steps=60), resume=True, device="cuda")
    assert extended.score < original.score
