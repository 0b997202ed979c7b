"""Detects a document's language from its file name, for use when its language identifier is plain or unknown."""

import re

_FILE_NAME_REGEX_BY_LANGUAGE = {  # these take precedence over Pygments' table, in this order
    "data": r".*\.(?:inc|cls|pro)"  # shared by languages with different comment syntax
    r"|.*\.(?:[ct]sv|lock|log)|(?:(?:.*[-_.])?requirements(?:[-_.].*)?|constraints|robots|cmakecache)\.txt",
    "cmake": r"cmakelists\.txt",
    "markdown": r".*\.(?:md|markdown|mdown|mkd|mdc|rmd|qmd)",
    "mdx": r".*\.mdx",
    "restructuredtext": r".*\.(?:rst|rest)",
    "latex": r".*\.(?:tex|ltx|latex)",
    "git-commit": r"(?:commit_edit|merge_|tag_edit|squash_)msg|.*\.jjdescription",
    "mail": r".*\.(?:eml|mail|mbox)|(?:neo)?mutt-[^.]*",
    "asciidoc": r".*\.(?:adoc|asciidoc)",
    "org": r".*\.org",
    "typst": r".*\.typ",
    "html": r".*\.(?:x?html|htm)",
    "svelte": r".*\.svelte",
    "xml": r".*\.(?:xml|dita|dbk)",
    "diff": r".*\.(?:diff|patch)",
    "po": r".*\.pot?",
    # Pygments maps these suffixes to rare languages, such as Promela for `.pm` and REBOL for `.r`.
    "perl": r".*\.(?:pl|pm|t)",
    "r": r".*\.r",
    "gas": r".*\.s",
    "sql": r".*\.sql",
    "fsharp": r".*\.fs",
    "scala": r".*\.sc",
    "plaintext": r".*\.(?:txt|text|wiki|mediawiki|textile|ipynb)",  # a notebook's raw cell
}
_PLAIN_TEXT_NAME_REGEX = (
    r"(?i).*\.te?xt|readme(?:\.(?:[a-z]{2}(?:[-_][a-z]+)?|debian))?"
    r"|authors|changes|changelog|contributing|copying|faq|hacking|history|install|licen[cs]e|news|notes|notice|thanks|todo"
)
_SUFFIX_REGEX = r"\.[A-Za-z][A-Za-z0-9_+]*$"


def detect_language(file_name: str) -> str:
    """Return the language of `file_name`: "data" for an unknown suffix, and "plaintext" for an unknown bare name."""
    for language, regex in _FILE_NAME_REGEX_BY_LANGUAGE.items():
        if re.fullmatch(regex, file_name, re.IGNORECASE):
            return language
    has_suffix = bool(re.search(_SUFFIX_REGEX, file_name))
    if not file_name or ("." in file_name and not has_suffix):  # Pygments classifies "notes.1" as a man page
        return "plaintext"

    from pygments.lexers import find_lexer_class_for_filename

    lexer_class = find_lexer_class_for_filename(file_name) or find_lexer_class_for_filename(file_name.lower())
    if lexer_class and lexer_class.aliases:
        return lexer_class.aliases[0]
    return "data" if has_suffix and not file_name.upper().startswith("README.") else "plaintext"


def is_plain_text_name(file_name: str) -> bool:
    """Return whether `file_name` is known to be plain text, by its suffix or as a conventional name such as README."""
    return bool(re.fullmatch(_PLAIN_TEXT_NAME_REGEX, file_name))
