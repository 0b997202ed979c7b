"""Tests the directory walk, with real git as the reference."""

import os
import random
import shutil
import subprocess
from pathlib import Path
from unicodedata import normalize

import pytest

from seqassist.engine.filesystem import directory_walk
from seqassist.engine.filesystem.git_ignore import find_ignored_files

DIRECTORY_NAMES = ["a", "B", "docs", "x y", "日本", "[c]", ":d"]
FILE_NAMES = ["a.md", "A.md", "b1.txt", "draft.md", "n.local.md", "!e.md", "#f.md", "語.md", ":(top)g.md", "h .md"]
PATTERN_PARTS = [*DIRECTORY_NAMES, *FILE_NAMES, "*", "**", "*.md", "?.md", "b", "*[[:digit:]].*", "[!a]*", r"\!e.md"]
INVALID_PATTERNS = [".idea\\", "!", "[a-Z]*.md", "[z-a]", r"[\w-.]*", "[", "***", "/", "\\", "[[:nope:]]", " ", "#a"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "users/home"
    (home / ".config/git").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return home


@pytest.fixture
def repository(tmp_path):
    run_git(tmp_path, "init", "repository")
    return tmp_path / "repository"


def run_git(directory, *arguments):
    options = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
    return subprocess.run(["git", *options, *arguments], cwd=directory, check=True, capture_output=True).stdout.decode()


def write_files(root, names, text="text"):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def list_files(root, warnings=None):
    entries = directory_walk.find_workspace_files(
        [root], lambda: None, pytest.fail if warnings is None else warnings.append
    )
    return sorted(file.path.relative_to(root).as_posix() for file in entries)


def create_random_rules(rng):
    lines = []
    for _ in range(rng.randrange(5)):
        pattern = "/".join(rng.choices(PATTERN_PARTS, k=rng.choice([1, 1, 1, 2, 3])))
        pattern = rng.choice(["", "", "", "!", "/", "!/"]) + pattern + rng.choice(["", "", "", "/", " "])
        lines.append(rng.choice(INVALID_PATTERNS) if rng.random() < 0.25 else pattern)
    return (rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n"]).join(lines)).encode()


@pytest.mark.parametrize("seed", range(60))
def test_random_trees_match_git(repository, home, seed):
    rng = random.Random(seed)
    paths = []
    for _ in range(40):
        directory = repository.joinpath(*rng.choices(DIRECTORY_NAMES, k=rng.randrange(4)))
        directory.mkdir(parents=True, exist_ok=True)
        paths.append(directory / rng.choice(FILE_NAMES))
        paths[-1].write_text("text")
        if rng.random() < 0.3:
            (directory / ".gitignore").write_bytes(create_random_rules(rng))
    (repository / ".git/info/exclude").write_bytes(create_random_rules(rng))
    (home / ".config/git/ignore").write_bytes(create_random_rules(rng))
    run_git(repository, "config", "core.ignorecase", rng.choice(["true", "false"]))
    listed = run_git(repository, "ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]
    expected = sorted(name for name in listed if not name.endswith(".gitignore"))
    assert list_files(repository) == expected
    assert find_ignored_files(paths) == set(paths) - {repository / name for name in expected}


def test_ignore_files_apply_outside_a_repository_and_links_are_not_followed(tmp_path):
    root = tmp_path / "notes"
    write_files(root, "a.md a.log.md keep.log.md out/a.md doc/a.md doc/old.md doc/a.log.md a.json .git/a.md ../a.md")
    write_files(root, "passwords-work.txt パスワード.txt secrets/prod.txt")
    (root / ".gitignore").write_bytes(b"\xef\xbb\xbf*.log.md\r\n!keep.log.md\r\n.idea\\\r\n/out/\r\n")
    (root / "doc/.gitignore").write_text("/old.md\n")
    (root / "loop").symlink_to(tmp_path)
    (root / "outside.md").symlink_to(tmp_path / "a.md")
    (tmp_path / "link").symlink_to(root)
    assert list_files(root) == list_files(tmp_path / "link") == ["a.md", "doc/a.md", "keep.log.md"]
    assert list_files(root / "doc") == ["a.md"]


def test_worktrees_submodules_and_nested_repositories_use_their_own_excludes(repository, tmp_path):
    write_files(repository, "a.md")
    run_git(repository, "add", ".")
    run_git(repository, "commit", "-m", "Add a file")
    run_git(repository, "worktree", "add", tmp_path / "linked")
    run_git(repository, "submodule", "add", str(repository), "module")
    run_git(repository, "init", "nested")
    write_files(repository, "../linked/one.md module/two.md nested/three.md nested/a.md")
    for git_directory, pattern in ((".git", "one.md"), (".git/modules/module", "two.md"), ("nested/.git", "three.md")):
        write_files(repository, f"{git_directory}/info/exclude", pattern)
    assert list_files(repository) == ["a.md", "module/a.md", "nested/a.md"]
    assert list_files(tmp_path / "linked") == ["a.md"]


def test_composed_patterns_match_decomposed_names(repository):
    write_files(repository, normalize("NFD", "プライベート/a.md データ/ガイド.md ゴミ.md") + " a.md")
    write_files(repository, ".gitignore", "プライベート/\nデータ/ガイド.md\nゴミ.*\n")
    assert list_files(repository) == ["a.md"]


def test_an_ignored_root_is_read_under_the_remaining_rules(repository):
    write_files(repository, "out/[x]/a.md out/[x]/b.local.md out/[x]/c/d.md out/[x]/e/f.md")
    write_files(repository, ".gitignore", "out/\n*.local.md\nout/*/c/\n")
    assert list_files(repository / "out/[x]") == ["a.md", "e/f.md"]


@pytest.mark.parametrize("root_name", [".", "out"])
def test_no_configured_program_runs(repository, tmp_path, monkeypatch, root_name):
    write_files(repository, "a.md out/a.md")
    write_files(repository, ".gitignore", "out/")
    run_git(repository, "add", ".")
    write_files(repository, "git", f"#!/bin/sh\ntouch {tmp_path}/executed\n")
    (repository / "git").chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "pager.check-ignore", "pager.ls-files", "core.sshCommand"):
        run_git(repository, "config", key, str(repository / "git"))
    monkeypatch.chdir(repository)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert list_files(repository / root_name) == ["a.md"]
    assert not (tmp_path / "executed").exists()


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda directory: (directory / ".gitignore").symlink_to("missing"),
        lambda directory: (directory / ".gitignore").write_text("a.md", encoding="utf-16"),
        lambda directory: os.mkfifo(directory / ".gitignore"),
        lambda directory: (directory / ".git").write_text("gitdir: missing"),
        lambda directory: (run_git(directory, "init"), (directory / ".git/config").write_text("[broken")),
    ],
)
def test_a_directory_with_unreadable_rules_is_skipped_and_reported(repository, corrupt):
    write_files(repository, "a.md private/a.md private/b/c.md")
    corrupt(repository / "private")
    warnings = []
    assert list_files(repository, warnings) == ["a.md"]
    assert list_files(repository / "private/b", warnings) == []
    assert len(warnings) == 2 and all("private" in warning for warning in warnings)


def test_without_git_only_directories_without_rules_are_read(tmp_path, monkeypatch):
    write_files(tmp_path / "notes", "a.md project/a.md project/.gitignore")
    monkeypatch.setenv("PATH", str(tmp_path))
    warnings = []
    assert not shutil.which("git") and list_files(tmp_path / "notes", warnings) == ["a.md"]
    assert "git is not on the PATH" in warnings[0]


def test_the_home_directory_and_its_ancestors_are_not_scanned(home):
    write_files(home, "a.md project/a.md")
    assert list_files(home) == list_files(home.parent) == list_files(Path("/")) == []
    assert list_files(home / "project") == ["a.md"]


def test_prose_comes_first_when_a_limit_is_reached(tmp_path, monkeypatch):
    write_files(tmp_path / "root", "a.py b.md c.py d.md")
    monkeypatch.setattr(directory_walk, "MAX_WORKSPACE_BYTES", 9)
    assert list_files(tmp_path / "root") == ["b.md", "d.md"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("パスワード: Umeboshi".encode("shift_jis"), ""),
        ("Jürgen".encode("cp1252"), ""),
        ("text".encode("utf-16-le"), ""),
        (("語" * 100_000).encode(), "語" * (directory_walk.MAX_FILE_BYTES // 3)),
    ],
    ids=["shift_jis", "cp1252", "utf-16", "truncated"],
)
def test_only_valid_utf8_is_read(tmp_path, content, expected):
    (tmp_path / "a.txt").write_bytes(content)
    assert directory_walk.FileEntry(tmp_path / "a.txt", len(content), 0).read() == expected
