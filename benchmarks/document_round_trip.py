#!/usr/bin/env python3
"""Translate every file of a directory, and check that its parse survives.

    python benchmarks/document_round_trip.py DIRECTORY [--model]

With the identity translator, the default, each file must keep its parse and its words. With --model, the bundled
translator runs: Markdown must keep its block structure, code and link targets, and Python its AST apart from
docstrings. The exit status is 1 if any file differs.
"""

import argparse
import ast
import re
import sys
import time
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt

from seqassist.engine.translation import Translator, translate_document, translate_identically

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_HEADING_ANCHOR_PATTERN = re.compile(r'<a id="[^"]*"></a>')
_ADMONITION_PATTERN = re.compile(r"(?m)^( *)(?:!!!|\?\?\?\+?|===) (?=[\w\"])")


def _normalize_markdown(source: str) -> str:
    """Return `source` without heading anchors, and with each admonition and footnote as a list item."""
    source = re.sub(r"(?m)^\[\^[^][]+\]: ", "-   ", source)
    return _ADMONITION_PATTERN.sub(r"\1-   # ", _HEADING_ANCHOR_PATTERN.sub("", source.removeprefix("\ufeff")))


def parse_markdown_structure(source: str) -> list[object]:
    """Return the blocks of `source`, each with its code, its HTML tags and its link targets in any order."""
    structure: list[object] = []
    for block in _PARSER.parse(_normalize_markdown(_HEADING_ANCHOR_PATTERN.sub("anchor", source))):
        inline_items = [
            f"{token.type} {token.attrs} {'' if token.type == 'image' else ' '.join(token.content.split())}"
            for token in block.children or ()
            if token.type in ("code_inline", "link_open", "image", "html_inline", "hardbreak")
        ]
        if block.type == "html_block":
            inline_items = re.findall(r"</?[A-Za-z][^<>]*>", " ".join(block.content.split()))
        code = block.content if block.type in ("fence", "code_block") else ""
        structure.append([block.type, block.tag, block.info, code, sorted(inline_items)])
    return structure


def render_markdown(source: str) -> str:
    """Return the HTML of `source` with its whitespace collapsed."""
    return " ".join(_PARSER.render(_normalize_markdown(source)).split())


def parse_python_without_docstrings(source: str) -> str:
    """Return the dump of the AST of `source`, in which each string that is a statement is empty."""
    tree = ast.parse(source.removeprefix("\ufeff"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            node.value.value = ""
    return ast.dump(tree)


def parse_document(path: Path, source: str, *, includes_text: bool) -> object:
    """Return what must not change in `source`, the text of `path`. `includes_text` adds its words."""
    if path.suffix in MARKDOWN_SUFFIXES:
        return render_markdown(source) if includes_text else parse_markdown_structure(source)
    words = re.findall(r"\w+", source) if includes_text else []
    return [parse_python_without_docstrings(source), words] if path.suffix == ".py" else words


def main() -> int:
    """Check the directory that the command line names, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--model", action="store_true", help="use the bundled translator")
    arguments = parser.parse_args()
    translate_sentences = Translator().translate_sentences if arguments.model else translate_identically
    paths = sorted(path for path in arguments.directory.rglob("*") if path.is_file())
    notice_counts: Counter[str] = Counter()
    sentence_counts: list[int] = []
    failure_count = 0
    start_time = time.process_time()

    def count_sentences(finished_count: int, total_count: int) -> None:
        if finished_count == total_count:
            sentence_counts.append(total_count)

    for path in paths:
        source = path.read_text(encoding="utf-8", newline="")
        result = translate_document(source, "", translate_sentences, file_name=path.name, report=count_sentences)
        notice_counts.update(notice.kind.value for notice in result.notices)
        for notice in result.notices:
            if notice.kind != "doubtful":
                print(f"{path}:{notice.line}: {notice.kind}: {notice.english[:80]}")
        before, after = (
            parse_document(path, text, includes_text=not arguments.model) for text in (source, result.text)
        )
        if before != after:
            failure_count += 1
            print(f"{path}: the parse differs")
    print(f"{len(paths) - failure_count} of {len(paths)} files keep their parse")
    print(f"{sum(sentence_counts)} sentences, notices {dict(notice_counts)}")
    print(f"{time.process_time() - start_time:.1f} s of CPU time")
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
