"""Each command of the CLI, run as a real process."""

import json
import re
import subprocess
import sys

import pytest

from seqassist.engine.storage import ModelDirectory


def test_version_is_printed(seqassist):
    assert re.fullmatch(r"seqassist \d+\.\d+\.\d+\n", seqassist("--version").stdout)


def test_help_imports_no_heavy_library():
    code = "import sys, seqassist.cli.main; print({'numpy', 'onnxruntime', 'pygls', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_doctor_runs_both_models_and_fails_with_a_corrupt_one(seqassist, corrupt_model_factory):
    result = seqassist("doctor", "--model", corrupt_model_factory("translation", cut="encode.onnx"))
    assert result.returncode == 1 and "informa[tion" in result.stdout
    assert re.search(r"onnxruntime +1\.", result.stdout) and re.search(
        "translation +FAILED.*encode.onnx", result.stdout
    )


@pytest.mark.parametrize("command", [["serve"], ["train", "completion", "notes"]])
def test_cuda_without_a_gpu_is_refused(seqassist, monkeypatch, command):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = seqassist(*command, "--device", "cuda")
    assert result.returncode == 1 and result.stderr.startswith("seqassist: CUDA is not available")


def test_complete_prints_the_continuation(seqassist):
    assert seqassist("complete", "For more informa").stdout.startswith("tion")


def test_generate_is_deterministic_with_a_seed(seqassist):
    first, second = (seqassist("generate", "The", "--tokens", 30, "--seed", 7).stdout for _ in range(2))
    assert first == second and len(first) > 30


def test_translate_prints_japanese(seqassist):
    assert "学生" in seqassist("translate", "I am a student.").stdout


def test_lines_option_ignores_bom_and_line_end_style(seqassist):
    lines = ["I am a student.", "", "Open\u2028the `file`."]
    lf_input = "\n".join(lines) + "\n"
    bom_crlf_input = "\ufeff" + "\r\n".join(lines)
    output = seqassist("translate", "--lines", "--json", stdin=lf_input).stdout
    assert output == seqassist("translate", "--lines", "--json", stdin=bom_crlf_input).stdout
    results = [json.loads(line) for line in output.split("\n")[:-1]]
    assert [result["source"] for result in results] == lines
    link = next(link for link in results[0]["alignment"] if link["source"] == [7, 14])
    assert results[0]["translation"][slice(*link["target"])] == "学生"
    assert link.keys() == {"source", "target", "weight"}


def test_align_prints_word_pairs(seqassist):
    output = seqassist("align", "--lines", stdin="The dog runs.\t犬が走ります。\n\n").stdout
    assert "dog=犬" in output and output.count("\n") == 2


def test_evaluate_prints_the_metrics_of_both_tasks(seqassist, tmp_path, prose):
    (tmp_path / "a.md").write_text(prose(0, 10), encoding="utf-8")
    (tmp_path / "a.tsv").write_text("I am a student.\t私は学生です。\n", encoding="utf-8")
    output = (
        seqassist("evaluate", "completion", tmp_path).stdout + seqassist("evaluate", "translation", tmp_path).stdout
    )
    metrics = {name.split()[0]: float(value) for name, value in re.findall(r"(.+): (\S+)", output)}
    assert 0.5 < metrics["bits"] < 3 and metrics["perplexity"] > 1 and metrics["chrF"] > 40 and "BLEU" in metrics


@pytest.mark.parametrize(
    ("arguments", "stdin", "expected_message"),
    [
        (["complete", "a", "--colour"], "", "--colour"),
        (["generate", "--tokens", "0"], "", "--tokens"),
        (["generate", "--temperature", "nan"], "", "temperature"),
        (["complete", "a", "--model", "nowhere"], "", "nowhere is not a model"),
        (["serve", "--stdio", "--model", "."], "", "has no config.json"),
        (
            ["translate", "a", "--model", ModelDirectory.open_for_task("completion", None).path],
            "",
            "is a completion model",
        ),
        (["translate"], b"caf\xe9", "not UTF-8"),
        (["align", "--lines"], "a\tあ\nno tab\n", "line 2"),
        (["align"], "a\t" + "𠮷" * 300, "the limit for aligning"),
        (["evaluate", "completion", "nowhere"], "", "nowhere does not exist"),
        (["evaluate", "translation", "."], "", "holds no .tsv"),
        (["evaluate", "completion", "bad.jsonl"], "", "bad.jsonl, line 1"),
        (["train", "completion", "bad.jsonl", "--out", "new", "--arch", "gru-attention"], "", "transformer, lstm"),
        (["train", "completion", "bad.jsonl", "--out", "."], "", "is not empty"),
        (["train", "completion", "bad.jsonl", "--out", "new", "--set", "heads=5"], "", "heads"),
        (["train", "completion", "bad.jsonl", "--out", "new", "--steps", "1", "--minutes", "1"], "", "not both"),
    ],
)
def test_invalid_input_prints_one_error_line_and_fails(
    seqassist, tmp_path, monkeypatch, arguments, stdin, expected_message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.jsonl").write_text("plain words")
    result = seqassist(*arguments, stdin=stdin)
    assert result.returncode != 0 and result.stdout == ""
    assert expected_message in result.stderr and result.stderr.count("\n") == 1
