"""Asks git which paths it ignores, so that its rules are implemented nowhere else.

Only `check-ignore` and `ls-files` run, without the index, so git starts no program that a repository configures.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from unicodedata import normalize

from seqassist.engine.errors import SeqassistError
from seqassist.engine.filesystem.asset_paths import ASSETS_DIRECTORY

TIMEOUT_SECONDS = 30
_EMPTY_REPOSITORY_PATH = ASSETS_DIRECTORY / "empty-repository"
_UNREADABLE_RULES_PATTERN = re.compile(rb"unable to access|excessively large")


class UnreadableRulesError(SeqassistError):
    """The ignore rules of a directory cannot be evaluated, so the directory must not be read."""


class IgnoreRules(Protocol):
    """A source of ignore decisions for absolute paths."""

    def find_ignored(self, paths: Sequence[Path]) -> set[Path]:
        """Return the members of `paths` that are ignored. Raise `UnreadableRulesError` if that is unknown."""


def _find_git() -> str:
    """Search only absolute `PATH` entries, because the current directory can be an untrusted workspace."""
    for directory in map(Path, os.get_exec_path()):
        if directory.is_absolute() and (
            executable := shutil.which(directory / ("git.exe" if os.name == "nt" else "git"))
        ):
            return str(executable)
    raise UnreadableRulesError("git is not on the PATH, and is required to evaluate ignore rules")


@dataclass(frozen=True)
class WorkTree:
    """The rules of one work tree. `git_directory` is its `.git` directory or file."""

    root: Path
    git_directory: Path

    def run_git(self, arguments: Sequence[str], input_names: Iterable[str] = ()) -> set[str]:
        """Run git with `arguments` and NUL-separated `input_names`, and return the names that it prints."""
        command = [_find_git(), f"--git-dir={self.git_directory}", f"--work-tree={self.root}"]
        command += ["--no-pager", "-c", "core.fsmonitor="]
        if self.git_directory == _EMPTY_REPOSITORY_PATH and sys.platform in ("win32", "darwin"):
            command += ["-c", "core.ignorecase=true"]  # `git init` sets this on these platforms.
        # An editor that `git commit` started inherits variables that name another repository.
        environment = {name: value for name, value in os.environ.items() if not re.match("GIT_(?!CONFIG)", name)}
        environment |= {"LC_ALL": "C", "GIT_INDEX_FILE": str(_EMPTY_REPOSITORY_PATH / "index")}
        try:
            process = subprocess.run(
                [*command, *arguments],
                input=b"".join(os.fsencode(name) + b"\0" for name in input_names),
                capture_output=True,
                cwd=self.root,
                env=environment,
                timeout=TIMEOUT_SECONDS,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise UnreadableRulesError(f"git failed in {self.root}: {type(error).__name__}") from None
        # Status 1 without a message means that no path is ignored.
        has_failed = process.returncode not in (0, 1) or (process.returncode and b"error" in process.stderr)
        if has_failed or _UNREADABLE_RULES_PATTERN.search(process.stderr):
            message = os.fsdecode(process.stderr).strip().partition("\n")[0]
            raise UnreadableRulesError(f"git cannot read the ignore rules of {self.root}: {message}")
        return set(map(os.fsdecode, process.stdout.split(b"\0")))

    def find_ignored(self, paths: Sequence[Path]) -> set[Path]:
        """Return the members of `paths` that match an ignore rule, whether or not they are tracked."""
        queries = []
        for path in paths:
            # "./" disables pathspec magic. macOS stores decomposed names, which git matches in composed form.
            directory, _, name = f"./{path.relative_to(self.root).as_posix()}".rpartition("/")
            forms = {f"{directory}/{name}", f"{directory}/{normalize('NFC', name)}"}
            if not name.isascii() and path.is_dir():  # git cannot look up the type of a composed name
                forms |= {f"{form}/." for form in forms if not form.endswith(name)}
            queries.append((path, forms | {normalize("NFC", form) for form in forms}))
        names = (form for _, forms in queries for form in forms)
        ignored = self.run_git(["check-ignore", "--no-index", "--stdin", "-z"], names)
        return {path for path, forms in queries if not ignored.isdisjoint(forms)}


class IgnoredRootRules:
    """The rules of `work_tree` below its ignored directory `root`, which the user has explicitly named."""

    def __init__(self, work_tree: WorkTree, root: Path) -> None:
        relative_root = root.relative_to(work_tree.root)
        arguments = ["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "-z"]
        for directory in (relative_root, *relative_root.parents[:-1]):
            # Patterns on the command line override every ignore file.
            arguments.append("--exclude=!/" + re.sub(r"[^\w/]", r"\\\g<0>", directory.as_posix()))
        names = work_tree.run_git([*arguments, "--", relative_root.as_posix()]) - {""}
        self._listed_paths = {work_tree.root / name for name in names}  # Files and nested repositories.
        self._directories = {parent for path in self._listed_paths for parent in path.parents}

    def find_ignored(self, paths: Sequence[Path]) -> set[Path]:
        """Return the members of `paths` that git did not list."""
        return {
            path
            for path in paths
            if path not in self._directories and self._listed_paths.isdisjoint((path, *path.parents))
        }


def _is_repository(directory: Path) -> bool:
    return os.path.isfile(directory / ".git") or os.path.isdir(directory / ".git/objects")  # noqa: PTH112, PTH113


def _has_ignore_file(directory: Path) -> bool:
    """Raise `UnreadableRulesError` for an ignore file that git would skip or misread."""
    if not _is_repository(directory) and os.path.lexists(directory / ".git/info/exclude"):
        raise UnreadableRulesError(f"{directory / '.git'} is not a valid git repository")
    path = directory / ".gitignore"
    if not os.path.lexists(path):
        return False
    try:
        if path.is_file(follow_symlinks=False):
            with path.open("rb") as file:
                if b"\0" not in file.read(1024):  # UTF-16
                    return True
    except OSError as error:
        raise UnreadableRulesError(f"{path} cannot be read: {error.strerror}") from None
    raise UnreadableRulesError(f"{path} is not a regular UTF-8 file")


def extend_rules(rules: tuple[IgnoreRules, ...], directory: Path) -> tuple[IgnoreRules, ...]:
    """Return the rules for the entries of `directory`, given the `rules` that apply to `directory` itself."""
    has_ignore_file = _has_ignore_file(directory)
    if _is_repository(directory):
        return (*rules, WorkTree(directory, directory / ".git"))
    return (WorkTree(directory, _EMPTY_REPOSITORY_PATH),) if has_ignore_file and not rules else rules


def _find_work_tree(directory: Path) -> WorkTree | None:
    """Return the innermost repository that contains `directory`, or else the outermost directory with rules."""
    work_tree = None
    for ancestor in (directory, *directory.parents):
        has_ignore_file = _has_ignore_file(ancestor)
        if _is_repository(ancestor):
            return WorkTree(ancestor, ancestor / ".git")
        if has_ignore_file:
            work_tree = WorkTree(ancestor, _EMPTY_REPOSITORY_PATH)
    return work_tree


def load_root_rules(root: Path) -> tuple[IgnoreRules, ...]:
    """Return the rules for the entries of the resolved directory `root`, including those of its ancestors."""
    work_tree = _find_work_tree(root)
    if not work_tree:
        return ()
    is_ignored = root != work_tree.root and work_tree.find_ignored([root])
    return (IgnoredRootRules(work_tree, root) if is_ignored else work_tree,)


def find_ignored_files(paths: Iterable[Path]) -> set[Path]:
    """Return the members of `paths` that are ignored, or whose rules cannot be read."""
    ignored = set()
    paths_by_work_tree: dict[WorkTree, dict[Path, Path]] = defaultdict(dict)
    for path in paths:
        resolved_path = Path(os.path.realpath(path))
        try:
            if work_tree := _find_work_tree(resolved_path.parent):
                paths_by_work_tree[work_tree][path] = resolved_path
        except UnreadableRulesError:
            ignored.add(path)
    for work_tree, resolved_paths in paths_by_work_tree.items():
        try:
            matches = work_tree.find_ignored(list(resolved_paths.values()))
        except UnreadableRulesError:
            matches = set(resolved_paths.values())
        ignored |= {path for path, resolved_path in resolved_paths.items() if resolved_path in matches}
    return ignored
