"""Maps the LSP language identifiers of all supported editors, and the names of `--format`, to document formats."""

from pathlib import PurePath

from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose.formats.file_names import detect_language, is_plain_text_name
from seqassist.engine.prose.formats.plain_text import CommitMessage, Data, Mail, PlainText

DOCUMENT_FORMATS = tuple("markdown mdx rst latex asciidoc org typst html mail commit diff po man help text".split())

_PLAIN_LANGUAGES = ("", "plaintext", "plain-text", "plain", "text", "txt", "fundamental")
_SYNONYMS_BY_FORMAT = {
    "mediawiki": "wikitext",
    "data": "csv tsv log pip-requirements requirements prisma",
    "commit": "git-commit gitcommit git_commit scminput jjdescription",
    "mail": "email eml mbox message mu4e-compose",
    "markdown": "md gfm commonmark rmd rmarkdown quarto pandoc prompt instructions chatagent skill",
    "restructuredtext": "rst rest",
    "latex": "tex plaintex context",
    "asciidoc": "adoc asciidoctor",
    "org": "orgmode",
    "typst": "typ",
    "html": "htm xhtml mhtml htmldjango django-html",
    "xml": "xsl nxml docbook docbk",
    "diff": "udiff patch git-diff",
    "po": "pot gettext",
    "man": "manpage",
    "help": "usage",
}
# Whole-file translation would damage these, or would find nothing that it may change.
_UNTRANSLATABLE_LANGUAGES = frozenset(
    "data csv tsv log pip-requirements requirements prisma json groff nroff roff mediawiki wikitext".split()
)
_LANGUAGES_BY_LEXER = {  # only the identifiers that differ from the Pygments alias
    "bash": "shellscript shell-script dotenv gitignore git-ignore ignore",
    "cpp": "cuda-cpp hlsl",
    "csharp": "c-sharp c_sharp",
    "emacs-lisp": "lisp-interaction",
    "html": "astro razor",
    "ini": "gitconfig git-config editorconfig",
    "javascript": "js2 js3",
    "json": "jsonc",
    "jsx": "javascriptreact js-jsx rjsx",
    "objective-c++": "objective-cpp objcpp",
    "ocaml": "tuareg",
    "perl": "cperl",
    "ruby": "enh-ruby",
    "rust": "rustic",
    "tsx": "typescriptreact",
    "vb.net": "vb",
    "yaml": "dockercompose docker-compose ansible github-actions-workflow",
}


def create_format(language: str, file_name: str = "") -> PlainText:
    """Return the format for the identifier `language`, or for `file_name` if `language` is plain or unknown."""
    return _find_format(language) or _find_format(detect_language(file_name)) or PlainText()


def detect_file_format(file_name: str) -> str | None:
    """Return the format name for whole-file translation of `file_name`, which may be a path, or None if unknown."""
    name = PurePath(file_name).name
    language = detect_language(name)
    if language in _PLAIN_LANGUAGES:
        return "text" if is_plain_text_name(name) else None
    return None if language in _UNTRANSLATABLE_LANGUAGES else language


def check_format_name(name: str) -> None:
    """Raise SeqassistError unless `name` is a document format, a synonym of one, or a programming language."""
    language = _normalize_language(name)
    is_known = language in _PLAIN_LANGUAGES or _find_format(language)
    if not language or not is_known or language in _UNTRANSLATABLE_LANGUAGES:
        formats = ", ".join(DOCUMENT_FORMATS)
        raise SeqassistError(f"unknown format {name!r}: use {formats}, or a programming language such as python")


def _normalize_language(language: str) -> str:
    # Zed's identifiers contain spaces, and Emacs mode names have suffixes.
    return language.lower().replace(" ", "-").removesuffix("-mode").removesuffix("-ts")


def _find_format(language: str) -> PlainText | None:
    full_name = _normalize_language(language)
    for name in (full_name, full_name.partition(".")[0]):  # Neovim has compound identifiers: "yaml.ansible"
        if name in _PLAIN_LANGUAGES:
            return None
        if document_format := _create_document_format(name) or _create_source_format(name):
            return document_format
    return None


def _resolve_synonym(name: str, synonyms_by_name: dict[str, str]) -> str:
    """Return the key of `synonyms_by_name` whose value lists `name`, or else `name`."""
    return next((key for key, synonyms in synonyms_by_name.items() if name in synonyms.split()), name)


def _create_document_format(name: str) -> PlainText | None:
    """Return the document format for the identifier `name`, or None. Only the module of that format is imported."""
    match _resolve_synonym(name, _SYNONYMS_BY_FORMAT):
        case "mediawiki":
            return PlainText()
        case "data":
            return Data()
        case "commit":
            return CommitMessage()
        case "mail":
            return Mail()
        case "markdown":
            from seqassist.engine.prose.formats.markdown.document import Markdown

            return Markdown(create_format)
        case "mdx":
            from seqassist.engine.prose.formats.markdown.document import Mdx

            return Mdx(create_format)
        case "restructuredtext":
            from seqassist.engine.prose.formats.restructuredtext import RestructuredText

            return RestructuredText()
        case "latex":
            from seqassist.engine.prose.formats.latex import Latex

            return Latex()
        case "asciidoc":
            from seqassist.engine.prose.formats.asciidoc import AsciiDoc

            return AsciiDoc()
        case "org":
            from seqassist.engine.prose.formats.org import Org

            return Org()
        case "typst":
            from seqassist.engine.prose.formats.typst import Typst

            return Typst()
        case "html":
            from seqassist.engine.prose.formats.html_text import Html

            return Html()
        case "vue":
            from seqassist.engine.prose.formats.html_text import Vue

            return Vue()
        case "svelte":
            from seqassist.engine.prose.formats.html_text import Svelte

            return Svelte()
        case "xml":
            from seqassist.engine.prose.formats.html_text import Xml

            return Xml()
        case "diff":
            from seqassist.engine.prose.formats.diffs import Diff

            return Diff(create_format)
        case "po":
            from seqassist.engine.prose.formats.gettext_po import GettextCatalog

            return GettextCatalog()
        case "man":
            from seqassist.engine.prose.formats.manual_pages import ManPage

            return ManPage()
        case "help":
            from seqassist.engine.prose.formats.manual_pages import HelpText

            return HelpText()
    return None


def _create_source_format(name: str) -> PlainText | None:
    from pygments.lexers import get_all_lexers

    from seqassist.engine.prose.formats.source_file import SourceFile

    name = _resolve_synonym(name, _LANGUAGES_BY_LEXER)
    is_known = any(name in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return SourceFile(name) if is_known else None
