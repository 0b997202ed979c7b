"""Arguments, encodings and standard streams of the CLI."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.core

from seqassist.cli import arguments, main

MODEL_DIRECTORY = Path(__file__).parents[1] / "fixtures/format-1/transformer-lstm"
ENGLISH = "The horse calls the bird."
JAPANESE = "「馬」が「鳥」を呼びます。"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, sh and the C locale")


@pytest.fixture
def run_on_windows(tmp_path, monkeypatch, capsys):
    """Run the program in this process, in `tmp_path`, with Typer and our callbacks set to Windows."""
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(arguments, "IS_WINDOWS", True)
    monkeypatch.chdir(tmp_path)

    def run_on_windows(*command):
        monkeypatch.setattr(sys, "argv", ["seqassist", *command, "--model", str(MODEL_DIRECTORY)])
        with pytest.raises(SystemExit):
            main.main()
        return capsys.readouterr().out

    return run_on_windows


@pytest.mark.parametrize("text", ["Set $API_TOKEN and %API_TOKEN% first.", "~/notes", "*"])
def test_windows_does_not_expand_text(run_on_windows, tmp_path, monkeypatch, text):
    monkeypatch.setenv("API_TOKEN", "value")
    (tmp_path / "a.txt").touch()
    assert json.loads(run_on_windows("translate", text, "--json"))["source"] == text


@pytest.mark.parametrize("path", ["set[1]/*.tsv", "set[1]", "~/set[1]/?.tsv"])
def test_windows_expands_wildcards_in_paths_but_not_brackets(run_on_windows, tmp_path, monkeypatch, path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for directory, japanese in {"set[1]": JAPANESE, "set1": "違います"}.items():
        (tmp_path / directory).mkdir()
        (tmp_path / directory / "a.tsv").write_text(f"{ENGLISH}\t{japanese}\n", encoding="utf-8")
    assert "chrF: 100.000" in run_on_windows("evaluate", "translation", path)


@pytest.mark.parametrize("encoding", ["cp932", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("command", "text", "expected"),
    [
        (["translate", "--json"], "The ① horse.", '"source": "The ① horse."'),
        (["align"], f"{ENGLISH}\t{JAPANESE}\r\n", "horse=馬"),
        (["evaluate", "translation", "a.tsv"], f"{ENGLISH}\t{JAPANESE}\r\n", "chrF: 100.000"),
    ],
)
def test_non_utf8_input_needs_the_encoding_option(seqassist, tmp_path, monkeypatch, command, text, expected, encoding):
    monkeypatch.chdir(tmp_path)
    content = text.encode(encoding)
    (tmp_path / "a.tsv").write_bytes(content)
    result_without_option = seqassist(*command, "--model", MODEL_DIRECTORY, stdin=content)
    assert (result_without_option.returncode, result_without_option.stdout) == (
        1,
        "",
    ) and "--encoding" in result_without_option.stderr
    assert expected in seqassist(*command, "--model", MODEL_DIRECTORY, "--encoding", encoding, stdin=content).stdout


def test_train_decodes_files_with_the_encoding_option(tmp_path, monkeypatch):
    from seqassist.engine.training import pipeline

    corpora = []

    def record_corpus(_, corpus, device):
        corpora.append(corpus.read_records_in_file_order() + corpus.read_held_out_records())
        raise typer.Exit

    rows = [f"Horse {index}.\t馬{index}" for index in range(5)]
    (tmp_path / "a.tsv").write_bytes("\n".join(rows).encode("cp932"))
    monkeypatch.setattr(pipeline.TranslationTask, "prepare_auxiliary_data", record_corpus)
    options = ["--from", str(MODEL_DIRECTORY), "--out", str(tmp_path / "out"), "--encoding", "cp932"]
    main.app(["train", "translation", str(tmp_path / "a.tsv"), *options], standalone_mode=False)
    assert sorted(corpora[0]) == rows


@pytest.mark.parametrize("name", ["sjis-ish", "base64", ""])
def test_unknown_encoding_is_named_in_the_error(seqassist, name):
    result = seqassist("translate", "--encoding", name)
    assert result.returncode == 1 and f"--encoding {name!r} is not a known text encoding" in result.stderr


@linux_only
@pytest.mark.parametrize(
    ("redirection", "expected"),
    [
        ("Hello >/dev/full", "No space left on device"),
        ("Hello >&-", "standard output is closed"),
        ("<&-", "standard input is closed: give TEXT as an argument"),
    ],
)
def test_unusable_stream_prints_one_error_line(program, monkeypatch, redirection, expected):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *program, "translate", "--model", MODEL_DIRECTORY]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, f"seqassist: {expected}\n")


@linux_only
@pytest.mark.parametrize("command", [["--version"], ["translate", "--lines", "1\n" * 300, "--json"]])
def test_closed_pipe_exits_without_a_message(program, monkeypatch, command):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    result = subprocess.run([*program, *command], stdout=write_descriptor, stderr=subprocess.PIPE)
    os.close(write_descriptor)
    assert (result.returncode, result.stderr) == (1, b"")


@linux_only
def test_ascii_locale_keeps_arguments_and_paths_intact(seqassist, monkeypatch):
    for name, value in ASCII_LOCALE.items():
        monkeypatch.setenv(name, value)
    assert "horse=馬" in seqassist("align", f"{ENGLISH}\t{JAPANESE}", "--model", MODEL_DIRECTORY).stdout
    assert "画像 does not exist" in seqassist("evaluate", "translation", "画像", "--model", MODEL_DIRECTORY).stderr
    assert "not UTF-8" in seqassist("translate", os.fsdecode(b"caf\xe9")).stderr
