"""Finds the files of a workspace that may be indexed, within fixed limits."""

import codecs
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import batched, islice
from pathlib import Path

from seqassist.engine.filesystem.git_ignore import IgnoreRules, UnreadableRulesError, extend_rules, load_root_rules
from seqassist.engine.text.secret_paths import is_secret_file

GIT_BATCH_SIZE = 5_000  # Directory entries for each git process.
MAX_ENTRY_COUNT = 100_000  # Directory entries examined under each root.
MAX_FILE_COUNT = 5_000
MAX_WORKSPACE_BYTES = 12_000_000
MAX_FILE_BYTES = 200_000  # Only this prefix of a file is read.

PROSE_SUFFIXES = (".md", ".txt", ".rst", ".tex", ".markdown", ".mdx", ".adoc", ".org", ".typ", ".eml")
# Settings and data files are left out: they hold little prose, and many credentials.
SOURCE_SUFFIXES = tuple(
    """
    .c .cc .clj .cpp .cs .dart .el .erl .ex .exs .fs .go .h .hpp .hs .java .jl .js .jsx .kt .lua .m .ml .mjs .nim .php
    .pl .ps1 .py .r .rb .rs .scala .sh .sql .svelte .swift .ts .tsx .vue .zig
    """.split()
)
WATCHED_FILES_GLOB = (
    "**/*.{" + ",".join(sorted(suffix[1:] for suffix in {".gitignore", *PROSE_SUFFIXES, *SOURCE_SUFFIXES})) + "}"
)
_EXCLUDED_DIRECTORY_NAMES = frozenset(["node_modules", "site-packages", "vendor", "third_party", "__pycache__"])

type Rules = tuple[IgnoreRules, ...]
type WarningCallback = Callable[[str], object]


@dataclass(frozen=True)
class FileEntry:
    """A file that a directory walk found, with the metadata that detects a change."""

    path: Path
    size: int  # In bytes.
    modified: int  # The modification time in nanoseconds.

    def read(self) -> str:
        """Return the start of the file, or "" if it is missing or is not UTF-8 text."""
        with suppress(OSError, UnicodeDecodeError), self.path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES)
            decoder = codecs.getincrementaldecoder("utf-8-sig")()  # The limit can split a character.
            return "" if b"\0" in content else decoder.decode(content, final=len(content) < MAX_FILE_BYTES)
        return ""


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith("."):
        return entry.name != ".github"
    return os.name == "nt" and bool(getattr(entry.stat(), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN)


def _is_candidate(entry: os.DirEntry[str], accepts: Callable[[str], bool]) -> bool:
    if entry.is_symlink() or entry.is_junction() or _is_hidden(entry):
        return False
    if entry.is_dir():
        return entry.name not in _EXCLUDED_DIRECTORY_NAMES and not is_secret_file(f"{entry.name}/")
    return entry.is_file() and accepts(entry.name) and not is_secret_file(entry.name)


def _list_entries(
    directories: Sequence[Path], accepts: Callable[[str], bool], yield_control: Callable[[], object]
) -> Iterator[Path | None]:
    for directory in directories:
        with suppress(OSError), os.scandir(directory) as entries:
            for entry in entries:
                yield_control()
                yield directory / entry.name if _is_candidate(entry, accepts) else None


def _remove_ignored_paths(paths: list[Path], rules: Rules, warn: WarningCallback) -> list[Path]:
    try:
        for rule_source in rules:
            ignored = rule_source.find_ignored(paths) if paths else set()
            paths = [path for path in paths if path not in ignored]
    except UnreadableRulesError as error:
        warn(str(error))
        return []
    return paths


def walk_directory(
    root: Path,
    accepts: Callable[[str], bool],
    yield_control: Callable[[], object] = lambda: None,
    warn: WarningCallback = lambda _: None,
) -> Iterator[FileEntry | None]:
    """Yield the files under `root` whose name `accepts` approves, breadth first, and None for every other entry.

    Links and ignored paths are skipped. So is a directory with unreadable ignore rules, which is reported to `warn`.
    """
    resolved_root = root.resolve()
    try:
        level = {load_root_rules(resolved_root): [resolved_root]}
    except UnreadableRulesError as error:
        warn(str(error))
        return
    while level:
        next_level: dict[Rules, list[Path]] = defaultdict(list)
        for rules, directories in level.items():
            for batch in batched(_list_entries(directories, accepts, yield_control), GIT_BATCH_SIZE, strict=False):
                paths = _remove_ignored_paths(list(filter(None, batch)), rules, warn)
                yield from [None] * (len(batch) - len(paths))
                for path in paths:
                    yield_control()
                    file = None
                    try:
                        status = path.lstat()
                        if stat.S_ISDIR(status.st_mode):
                            subdirectory_rules = extend_rules(rules, path)
                            next_level[subdirectory_rules].append(path)
                        else:
                            # Editors name open documents through `root`, which can be a link.
                            named_path = path if root == resolved_root else root / path.relative_to(resolved_root)
                            file = FileEntry(named_path, status.st_size, status.st_mtime_ns)
                    except UnreadableRulesError as error:
                        warn(str(error))
                    except OSError:  # The path was deleted after it was listed.
                        pass
                    yield file
        level = next_level


def contains_home(directory: Path) -> bool:
    """Return whether `directory` is the user's home directory or one of its ancestors."""
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (`Path.home` can raise)
    return home.is_relative_to(os.path.realpath(directory))


def get_suffix(name: str) -> str:
    """Return the lowercase suffix of the file `name`: ".txt" for a bare README, and "" for a minified file."""
    if name == "README":
        return ".txt"
    return "" if ".min." in name else Path(name).suffix.lower()


def _has_indexed_suffix(name: str) -> bool:
    return get_suffix(name) in PROSE_SUFFIXES + SOURCE_SUFFIXES


def find_workspace_files(
    roots: Iterable[Path], yield_control: Callable[[], object], warn: WarningCallback = lambda _: None
) -> Iterator[FileEntry]:
    """Yield the files to index under `roots`, prose before source, until a limit is reached.

    Editors use the home directory as the root of a file that is in no project, so such a root is not scanned.
    """
    walks = (
        walk_directory(root, _has_indexed_suffix, yield_control, warn) for root in roots if not contains_home(root)
    )
    files_by_path = {file.path: file for entries in walks for file in islice(entries, MAX_ENTRY_COUNT) if file}
    sorted_files = sorted(
        files_by_path.values(), key=lambda file: (file.path.suffix.lower() in SOURCE_SUFFIXES, len(file.path.parts))
    )
    total_bytes = 0
    for file in sorted_files[:MAX_FILE_COUNT]:
        total_bytes += min(file.size, MAX_FILE_BYTES)
        if total_bytes > MAX_WORKSPACE_BYTES:
            return
        yield file
