"""Parses the language tags of translation memories and gettext catalogues."""

import re

_LANGUAGE_BY_ALIAS = {"jp": "ja", "jpn": "ja", "japanese": "ja", "日本語": "ja", "eng": "en", "english": "en"}


def parse_language(tag: str) -> str:
    """Return the lower-case language of `tag`, such as `ja` for `ja_JP.UTF-8`, or "" if `tag` is empty."""
    language = re.split(r"[-_.@ ]", tag.strip().lower())[0]
    return _LANGUAGE_BY_ALIAS.get(language, language)
