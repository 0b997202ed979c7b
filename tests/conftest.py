"""Shared fixtures. torch is imported only by the tests that need it."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from seqassist import engine
from seqassist.engine.storage import ModelDirectory

SENTENCES = [
    "The server reads each file once and keeps the result in memory.",
    "If the option is not set, the default value is used instead.",
    "We walked to the station in the rain, but the last train had already left.",
    "Run `make test` before you send a patch to https://example.com/review.",
    "Please let me know whether Thursday at 10:30 works for you.",
    "This change removes 3 functions that nobody has called since 2019.",
    "設定ファイルが見つからない場合は、既定の値が使われます。",
    "A naïve café owner 🙂 wrote 𠮷 on the door.",
]


def pytest_collection_finish():
    """Limit torch to one thread, if a collected test module imported it."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


def pytest_runtest_setup(item):
    """Skip the test `item` if it has the `cuda` marker and there is no GPU."""
    if item.get_closest_marker("cuda"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def completer():
    """Return the bundled completion model, on one thread."""
    return engine.Completer(threads=1)


@pytest.fixture(scope="session")
def translator():
    """Return the bundled translation model, on one thread."""
    return engine.Translator(threads=1)


@pytest.fixture(scope="session")
def load_torch_model():
    """Return a function that loads the bundled model of `task` in fp32, with the weights of its int8 graphs."""
    from seqassist.engine.models.factory import build_model
    from seqassist.engine.storage.weights import load_weights

    def load_model(task):
        directory = ModelDirectory.open_for_task(task, None)
        model = build_model(directory.config)
        load_weights(directory, model)
        return model.requires_grad_(False)

    return load_model


@pytest.fixture(scope="session")
def prose():
    """Return a function that joins `sentence_count` sentences, chosen at random with `seed`."""

    def generate_prose(seed, sentence_count):
        rng = random.Random(seed)
        return "".join(rng.choice(SENTENCES) + rng.choice([" ", " ", "\n", "\n\n"]) for _ in range(sentence_count))

    return generate_prose


@pytest.fixture(scope="session")
def program():
    """Return the command that runs the CLI."""
    return [sys.executable, "-m", "seqassist.cli"]


@pytest.fixture(scope="session")
def seqassist(program):
    """Return a function that runs the CLI with `arguments` and `stdin`, and returns the decoded result."""

    def run_program(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        result = subprocess.run([*program, *map(str, arguments)], input=data, capture_output=True, timeout=600)
        return subprocess.CompletedProcess(
            result.args, result.returncode, result.stdout.decode(), result.stderr.decode()
        )

    return run_program


@pytest.fixture
def corrupt_model_factory(tmp_path):
    """Return a function that copies the bundled model of `task`, truncates the file `cut`, and applies `config`."""

    def create_corrupt_model(task, cut=None, **config):
        directory = Path(shutil.copytree(ModelDirectory.open_for_task(task, None).path, tmp_path / f"corrupt-{task}"))
        (directory / "config.json").write_text(json.dumps(json.loads((directory / "config.json").read_text()) | config))
        if cut:
            content = (directory / cut).read_bytes()
            (directory / cut).write_bytes(content[: len(content) // 2])
        return directory

    return create_corrupt_model
