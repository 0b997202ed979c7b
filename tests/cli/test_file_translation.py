"""`translate --input`, run in this process. A stand-in for the model writes each sentence in upper case."""

import io
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from seqassist.cli import main
from seqassist.engine import translation
from seqassist.engine.translation import file_translation

MARKDOWN = "# Title\n\nThe car is red.\n\n```\nkeep this code\n```\n"
TRANSLATED_MARKDOWN = "THE CAR IS RED.\n\n```\nkeep this code\n```\n"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and named pipes")


class UpperCaseTranslator:
    """Replaces `Translator`. It fails on a sentence that contains "crash"."""

    load_count = 0

    def __init__(self, *_):
        UpperCaseTranslator.load_count += 1

    def translate_sentences(self, sentences, report):
        """Return each of `sentences` in upper case, and tell `report`."""
        if any("crash" in sentence for sentence in sentences):
            raise RecursionError("too deep")
        report(0, len(sentences))
        results = translation.translate_identically(sentences, report)
        return [replace(result, translation=result.source.upper()) for result in results]


@pytest.fixture
def translate(tmp_path, monkeypatch, capsysbinary):
    """Return a function that runs `translate` in `tmp_path` with `arguments` and `stdin`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(translation, "Translator", UpperCaseTranslator)
    monkeypatch.setattr(UpperCaseTranslator, "load_count", 0)

    def run_command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["seqassist", "translate", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit_info:
            main.main()
        stdout, stderr = map(bytes.decode, capsysbinary.readouterr())
        return subprocess.CompletedProcess(arguments, exit_info.value.code or 0, stdout, stderr.replace(os.sep, "/"))

    return run_command


def write_files(content_by_name):
    """Create the files of `content_by_name`, and their directories, in the working directory."""
    for name, content in content_by_name.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def read_files(directory="."):
    """Return the text of each regular file under `directory` by its relative name."""
    paths = filter(Path.is_file, Path(directory).rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes().decode(errors="replace") for path in paths}


def check_refusal(translate, arguments, expected_message):
    """Check that `arguments` fail with `expected_message` before the model loads, and that no file changes."""
    files = read_files()
    result = translate(*arguments.split())
    assert result.returncode and not result.stdout and result.stderr.count("\n") == 1
    assert expected_message in result.stderr
    assert UpperCaseTranslator.load_count == 0 and read_files() == files


@pytest.mark.parametrize(
    ("name", "source", "options", "expected"),
    [
        ("a.md", "The car is red.\n\n```\nkeep this code\n```\n", [], TRANSLATED_MARKDOWN),
        ("a.py", '# The car is red.\nx = "the car is red"', [], '# THE CAR IS RED.\nx = "the car is red"'),
        ("A.PY", "import os  # It is red.\n", [], "import os  # IT IS RED.\n"),
        ("a.txt", "The car is red.\n", [], "THE CAR IS RED.\n"),
        ("README", "The car is red.\n", [], "THE CAR IS RED.\n"),
        ("a.md", "", [], ""),
        ("a.unknown", "import os  # It is red.\n", ["--format", "python"], "import os  # IT IS RED.\n"),
        ("a.py", "The car is red.\n", ["--format", "text"], "THE CAR IS RED.\n"),
        ("a.md", "The car is red.\n", ["--bilingual"], "The car is red. THE CAR IS RED.\n"),
    ],
)
def test_file_goes_to_standard_output_or_to_output(translate, name, source, options, expected):
    write_files({name: source})
    assert translate("--input", name, *options).stdout == expected
    result = translate("--input", name, "--output", "new/out", *options)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert read_files() == {name: source, "new/out": expected}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "cp932")]
)
def test_bom_and_line_ends_are_kept_and_change_nothing_else(translate, line_end, bom, encoding):
    source = MARKDOWN + "\n- One ① wrapped\n  sentence.\n"
    content = (bom + source.replace("\n", line_end)).encode(encoding)
    write_files({"clean.md": source, "variant.md": content})
    expected = bom + translate("--input", "clean.md").stdout.replace("\n", line_end)
    assert TRANSLATED_MARKDOWN.replace("\n", line_end) in expected
    assert translate("--input", "variant.md", "--encoding", encoding).stdout == expected
    assert translate("--format", "markdown", "--encoding", encoding, stdin=content).stdout == expected


def test_format_applies_to_a_text_argument(translate):
    assert translate("--format", "python", "import os  # It is red.").stdout == "import os  # IT IS RED.\n"


def test_long_sentence_stays_and_is_listed_with_its_line(translate):
    long_sentence = "Some words" + " and more words" * 300 + "."
    write_files({"a.md": f"The car is red.\n\n{long_sentence}\n"})
    result = translate("--input", "a.md")
    assert (result.returncode, result.stdout) == (0, f"THE CAR IS RED.\n\n{long_sentence}\n")
    assert result.stderr == f"a.md:3: left in English (too long): {long_sentence[:80]}...\n"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("--input missing.md", "missing.md does not exist"),
        ("--input a.unknown", "markdown"),
        ("--input docs/a.md --format nonsense", "markdown"),
        ("--input utf16.md", "utf16.md is not UTF-8 text"),
        ("--input docs/a.md --output out/a.md", "--force"),
        ("--input docs --output out", "--force"),
        ("--input docs/a.md --output out --force", "must be a regular file"),
        ("--input docs/a.md --output out/a.md/b.md", "is not a writable directory"),
        ("--input docs --output out/a.md --force", "is not a writable directory"),
        ("--input docs/a.md --output out/../docs/a.md --force", "never overwritten"),
        ("--input docs/a.md --output missing/../docs/a.md --force", "never overwritten"),
        ("--input docs --output docs/ --force", "is the input directory"),
        ("--input docs --output missing/../docs --force", "is the input directory"),
        ("--input docs --output . --force", "among the input files"),
        ("--input images --output new", "no file of a known format"),
        ("--input docs", "needs --output"),
        ("--input docs --output new --format markdown", "--format cannot be used with a directory"),
        ("Hello --input docs/a.md", "TEXT cannot be used with --input"),
        ("--input docs/a.md --lines", "--lines cannot be used with --input"),
        ("--format markdown --json", "--json cannot be used with --format"),
        ("--bilingual --heatmap a.svg", "--heatmap cannot be used with --bilingual"),
        ("Hello --output new.md", "--output needs --input"),
        ("--input docs/a.md --force", "--force needs --output"),
    ],
)
def test_invalid_request_is_refused_before_any_work(translate, arguments, expected_message):
    write_files(dict.fromkeys(["docs/a.md", "docs/docs/b.md", "out/a.md", "a.unknown", "images/a.png"], MARKDOWN))
    write_files({"utf16.md": MARKDOWN.encode("utf-16")})
    check_refusal(translate, arguments, expected_message)


@posix_only
@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("--input docs/a.md --output symbolic.md", "never overwritten"),
        ("--input symbolic.md --output docs/a.md", "never overwritten"),
        ("--input docs/a.md --output out/a.md", "never overwritten"),
        ("--input docs --output out", "never overwritten"),
        ("--input docs --output alias", "is the input directory"),
        ("--input docs/a.md --output dangling.md", "must be a regular file"),
        ("--input docs/a.md --output pipe", "must be a regular file"),
    ],
)
def test_force_does_not_write_through_links(translate, arguments, expected_message):
    write_files({"docs/a.md": MARKDOWN, "out/other.md": ""})
    Path("out/a.md").hardlink_to("docs/a.md")
    for name, target in {"symbolic.md": "docs/a.md", "alias": "docs", "dangling.md": "missing.md"}.items():
        Path(name).symlink_to(target)
    os.mkfifo("pipe")
    check_refusal(translate, f"{arguments} --force", expected_message)


def test_input_past_the_size_limit_is_refused(translate):
    write_files({"a.md": b"a" * (file_translation.MAX_INPUT_BYTES + 1)})
    check_refusal(translate, "--input a.md", "larger than the limit of 10,000,000 bytes")


def test_directory_is_mirrored_without_private_files_and_its_own_output(translate):
    subprocess.run(["git", "init", "--quiet"], check=True)
    skipped_names = ["ignored.md", ".hidden.md", "passwords.md", "secrets/a.md", "a.png", "b.unknown", "ja/old.md"]
    write_files(dict.fromkeys(["a.md", "guide/b.txt", *skipped_names], "It is red.\n") | {".gitignore": "ignored.md"})
    expected = {"a.md": "IT IS RED.\n", "guide/b.txt": "IT IS RED.\n", "old.md": "It is red.\n"}
    for options in ([], ["--force"]):
        result = translate("--input", ".", "--output", "ja", *options)
        assert (result.returncode, result.stdout, read_files("ja")) == (0, "", expected)
        assert result.stderr == (
            "seqassist: translated 2 of 2 files into ja; skipped 2 of unknown format; "
            "skipped 1 named like a credentials file\n"
        )
        write_files({"ja/a.md": "stale"})


def test_output_can_be_the_parent_of_the_input(translate):
    write_files({"docs/en/a.md": "It is red.\n"})
    assert translate("--input", "docs/en", "--output", "docs").returncode == 0
    assert read_files("docs") == {"a.md": "IT IS RED.\n", "en/a.md": "It is red.\n"}


def test_bad_files_are_reported_and_the_others_are_written(translate):
    write_files({"docs/a.md": b"\xff\x00", "docs/b.md": "It will crash.\n", "docs/c.md": "It is red.\n"})
    result = translate("--input", "docs", "--output", "out")
    assert (result.returncode, read_files("out")) == (1, {"c.md": "IT IS RED.\n"})
    decoding_error, crash_error, summary = result.stderr.splitlines()
    assert decoding_error.startswith("docs/a.md: not translated: ") and "--encoding" in decoding_error
    assert (crash_error, summary) == (
        "docs/b.md: not translated: too deep",
        "seqassist: translated 1 of 3 files into out",
    )


def test_progress_is_shown_on_a_terminal(translate, monkeypatch):
    write_files(dict.fromkeys(["docs/a.md", "docs/b.md"], "It is red.\n"))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "file 2 of 2: 0 of 1 sentences\r" in translate("--input", "docs", "--output", "out").stderr


def test_file_name_as_text_is_translated_with_a_hint(seqassist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files({"README.md": MARKDOWN})
    result = seqassist("translate", "README.md")
    assert (result.returncode, result.stdout.strip()) == (0, "README.md")
    assert "--input README.md" in result.stderr


def test_bundled_model_translates_a_file_and_lists_doubtful_sentences(seqassist, tmp_path):
    path = tmp_path / "a.py"
    doubtful_sentence = "Frobnicate yon quuxly wibbles betwixt thine blorps whilst gazumping."
    path.write_bytes(f"x = 1  # I am a student.\n\n# {doubtful_sentence}\n".encode())
    result = seqassist("translate", "--input", path)
    assert result.stdout.startswith("x = 1  # ") and "学生" in result.stdout
    assert result.stderr.splitlines() == [f"{path}:3: doubtful translation: {doubtful_sentence}"]
