"""A run never overwrites or deletes a file that it did not write."""

import errno
import json
import shutil
import zlib
from pathlib import Path

import pytest

from seqassist.engine import SeqassistError
from seqassist.engine.filesystem.atomic_write import PARTIAL_SUFFIX, write_file_atomically
from seqassist.engine.storage import model_registry
from seqassist.engine.storage.ownership import MARKER_FILE, check_export_targets
from seqassist.engine.training import Budget, RunOptions

FINISHED_RUN_DIRECTORY = Path(__file__).parents[2] / "fixtures/format-1/lstm-transformer"
SETTINGS = json.loads((FINISHED_RUN_DIRECTORY / "training/run.json").read_bytes())["plan"]["settings"]
EXPORTED_FILES = ["config.json", "weights.safetensors", "tokenizer.model", "advance.onnx", "step.onnx"]
UNMARKED_STARTUP_FILES = {"training/.gitignore": "*\n", "training/lock": "", "training/corpus.txt": "text"}


def write_files(directory, files):
    """Create `files`, a map from relative path to text, under `directory`."""
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def read_files(directory):
    """Return the content of each file under `directory`, by path."""
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture
def run_training(tmp_path, prose, skip_export):
    """A function that trains a completion model in `tmp_path / "out"`."""
    from seqassist.engine.training import train_model

    documents_file = tmp_path / "notes.jsonl"
    documents_file.write_text("".join(json.dumps({"text": prose(seed, 5)}) + "\n" for seed in range(10)))

    def run_training(paths=(documents_file,), resume=False, steps=1):
        options = RunOptions("completion", paths, settings=SETTINGS | {"vocabulary": "420"} if paths else {})
        return train_model(options, tmp_path / "out", Budget(steps=steps), resume, device="cpu")

    return run_training


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize(
    "files",
    [
        {"training/corpus.txt": "user text", "training/.gitignore": "*.tmp\n"},
        {"training/corpus.txt": "user text", "training/.gitignore": "*\n"},
        {"training/best.safetensors": "user weights"},
        {"training/.gitignore": "*.tmp\n"},
        {"training/lock": "user text"},
        {"training/run.json": "{}", "training/.gitignore": "*.tmp\n", "training/lock": "user text"},
        {"training": "a file"},
        {**UNMARKED_STARTUP_FILES, "training/notes.md": "user text"},
        {**UNMARKED_STARTUP_FILES, "config.json": "{}"},
    ],
)
def test_directory_with_user_files_is_rejected_unchanged(run_training, tmp_path, files, resume):
    write_files(tmp_path / "out", files)
    expected = read_files(tmp_path)
    with pytest.raises(SeqassistError, match=r"is not empty|already contains a run|is not from seqassist"):
        run_training(resume=resume)
    assert read_files(tmp_path) == expected


def test_input_in_the_run_directory_is_rejected_unchanged(run_training, tmp_path):
    write_files(tmp_path / "out", {**UNMARKED_STARTUP_FILES, f"training/{MARKER_FILE}": ""})
    with pytest.raises(SeqassistError, match="where the run writes"):
        run_training([tmp_path / "out/training/corpus.txt"])
    assert (tmp_path / "out/training/corpus.txt").read_text() == "text"


def test_failed_start_releases_the_directory(run_training, tmp_path):
    write_files(tmp_path, {"short.txt": "Too short."})
    with pytest.raises(SeqassistError, match="too little text"):
        run_training([tmp_path / "short.txt"])
    write_files(tmp_path / "out", {"training/corpus.txt": "user text"})
    with pytest.raises(SeqassistError, match="is not empty"):
        run_training(resume=True)
    (tmp_path / "out/training/corpus.txt").unlink()
    assert run_training().summary.steps == 1
    assert (tmp_path / "out/training/.gitignore").read_text() == "*\n"


def test_unmarked_run_killed_before_its_first_checkpoint_restarts_only_with_resume(run_training, tmp_path):
    write_files(tmp_path / "out", UNMARKED_STARTUP_FILES)
    with pytest.raises(SeqassistError, match="is not empty"):
        run_training()
    assert run_training(resume=True).summary.steps == 1


def test_default_directory_skips_an_unmarked_failed_start(tmp_path, monkeypatch):
    monkeypatch.setattr(model_registry, "get_user_models_directory", lambda: tmp_path)
    shutil.copytree(FINISHED_RUN_DIRECTORY, tmp_path / "completion")
    write_files(tmp_path / "completion-2", UNMARKED_STARTUP_FILES)
    assert model_registry.get_default_output_directory("completion").name == "completion-3"
    assert model_registry.get_default_output_directory("completion", resume=True).name == "completion"


@pytest.mark.parametrize("subdirectory", ["", "training"], ids=["finished", "killed"])
@pytest.mark.parametrize("name", EXPORTED_FILES)
def test_resume_refuses_to_overwrite_a_user_file(run_training, tmp_path, name, subdirectory):
    shutil.copytree(FINISHED_RUN_DIRECTORY / subdirectory, tmp_path / "out" / subdirectory)
    write_files(tmp_path / "out", {name: '{"training": {"steps": 5}}'})
    expected = read_files(tmp_path)
    with pytest.raises(SeqassistError, match=f"{name} was not written by this run"):
        run_training([], resume=True, steps=81)
    assert read_files(tmp_path) == expected


def test_resume_preserves_unrelated_user_files(run_training, tmp_path):
    files = {"notes.md": "text", "config.json.partial": "text", "training/.gitignore": "*\n!run.json\n"}
    write_files(shutil.copytree(FINISHED_RUN_DIRECTORY, tmp_path / "out"), files)
    run_training([], resume=True, steps=81)
    assert {name: (tmp_path / "out" / name).read_text() for name in files} == files


def test_export_does_not_overwrite_a_file_created_during_training(run_training, tmp_path, monkeypatch):
    from seqassist.engine.training.trainer import Trainer

    train_steps = Trainer.run_training

    def train_and_create_file(trainer, budget):
        train_steps(trainer, budget)
        write_files(tmp_path / "out", {"config.json": "{}"})

    monkeypatch.setattr(Trainer, "run_training", train_and_create_file)
    with pytest.raises(SeqassistError, match="was not written by this run"):
        run_training()
    assert (tmp_path / "out/config.json").read_text() == "{}"


@pytest.mark.parametrize("suffix", [PARTIAL_SUFFIX, ".partial"])
def test_export_killed_between_renames_is_recognised(tmp_path, suffix):
    output_directory = shutil.copytree(FINISHED_RUN_DIRECTORY, tmp_path / "out")
    config = json.loads((output_directory / "config.json").read_bytes())
    config["crc32"]["weights.safetensors"] = zlib.crc32(b"newer")
    write_files(output_directory, {"weights.safetensors": "newer"})
    with pytest.raises(SeqassistError, match="has changed"):
        check_export_targets(output_directory, output_directory / "training/run.json")
    write_files(output_directory, {f"config.json{suffix}": json.dumps(config)})
    check_export_targets(output_directory, output_directory / "training/run.json")


def test_error_explains_a_file_that_is_open_on_windows(tmp_path, monkeypatch):
    def deny_access(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "replace", deny_access)
    with pytest.raises(SeqassistError, match=r"weights\.safetensors cannot be replaced.*Stop any seqassist server"):
        write_file_atomically(tmp_path / "weights.safetensors", b"")
