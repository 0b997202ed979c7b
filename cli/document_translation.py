"""Runs `translate` on whole documents, and reports its progress, notices and failed files on standard error."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from seqassist.cli import console_io
from seqassist.engine.errors import SeqassistError
from seqassist.engine.translation import (
    FileTask,
    Translator,
    plan_directory,
    plan_file,
    read_document,
    translate_document,
    write_document,
)


@dataclass
class DocumentCommand:
    """One run of `translate` with its options. `load_translator` is called only after the input has been checked."""

    load_translator: Callable[[], Translator]
    language: str | None
    encoding: str | None
    bilingual: bool
    force: bool

    @cached_property
    def _translator(self) -> Translator:
        return self.load_translator()

    def translate_text(self, text: str | None) -> None:
        """Print the translation of the argument `text`, or else of standard input."""
        if text is None:
            source = read_document(console_io.get_standard_input(), "standard input", self.encoding)
        else:
            source = text.removesuffix("\n") + "\n"
        name = console_io.get_input_name(text)
        console_io.write_verbatim(self._translate_source(source, self.language or "plaintext", name))

    def translate_file(self, input_path: Path, output_path: Path | None) -> None:
        """Translate the file `input_path` into `output_path`, or else to standard output."""
        self._run_task(plan_file(input_path, output_path, self.language, force=self.force))

    def translate_directory(self, input_directory: Path, output_directory: Path) -> None:
        """Mirror `input_directory` in `output_directory`. A failure raises `SeqassistError` after the other files."""
        plan = plan_directory(input_directory, output_directory, force=self.force)
        _ = self._translator  # A model that does not load fails the run once, not each file.
        for message in plan.errors:
            console_io.print_diagnostic(f"seqassist: a directory is skipped: {message}")
        failed_count = 0
        for number, task in enumerate(plan.tasks, 1):
            try:
                self._run_task(task, f"file {number} of {len(plan.tasks)}: ")
            except Exception as error:  # even a defect in one format's parser must not lose the other files
                failed_count += 1
                console_io.print_diagnostic(f"{task.input_path}: not translated: {str(error) or repr(error)}")
        summary = f"translated {len(plan.tasks) - failed_count} of {len(plan.tasks)} files into {output_directory}"
        if plan.unknown_format_count:
            summary += f"; skipped {plan.unknown_format_count} of unknown format"
        if plan.secret_name_count:
            summary += f"; skipped {plan.secret_name_count} named like a credentials file"
        if failed_count or plan.errors:
            raise SeqassistError(summary)
        console_io.print_diagnostic(f"seqassist: {summary}")

    def _run_task(self, task: FileTask, progress_prefix: str = "") -> None:
        with task.input_path.open("rb") as file:
            source = read_document(file, task.input_path, self.encoding)
        translation = self._translate_source(source, task.language, str(task.input_path), progress_prefix)
        if task.output_path:
            write_document(task.output_path, translation, force=self.force)
        else:
            console_io.write_verbatim(translation)

    def _translate_source(self, source: str, language: str, name: str, progress_prefix: str = "") -> str:
        report = partial(console_io.show_progress, prefix=progress_prefix)
        result = translate_document(
            source, language, self._translator.translate_sentences, bilingual=self.bilingual, report=report
        )
        for notice in result.notices:
            console_io.print_notice(name, notice)
        return result.text
