"""The settings are defined once, in the server. The extension's manifest and the manual must agree with them."""

import json
import re
from pathlib import Path

import pytest

from seqassist.engine.version import VERSION
from seqassist.server.settings import get_settings_schema

REPOSITORY_DIRECTORY = Path(__file__).parents[2]
EXTENSION_DIRECTORY = REPOSITORY_DIRECTORY / "vscode-extension"
PRESENTATION_KEYS = {"markdownDescription", "enumDescriptions", "order", "scope"}


def read_utf8(path):
    """Return the content of the UTF-8 file `path`."""
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def manifest():
    """Return the extension's `package.json`."""
    return json.loads(read_utf8(EXTENSION_DIRECTORY / "package.json"))


@pytest.fixture(scope="module")
def declared_settings(manifest):
    """Return the settings that `manifest` declares, by their names without the prefix."""
    properties = manifest["contributes"]["configuration"]["properties"]
    return {name.removeprefix("seqassist."): setting for name, setting in properties.items()}


def test_extension_declares_the_servers_settings(declared_settings):
    assert get_settings_schema() == {
        name: {key: value for key, value in setting.items() if key not in PRESENTATION_KEYS}
        for name, setting in declared_settings.items()
        if name != "serverPath"
    }


def test_extension_sends_exactly_the_servers_settings():
    function = (
        read_utf8(EXTENSION_DIRECTORY / "src" / "settings.ts").split("function getServerSettings")[1].split("\n}")[0]
    )
    assert set(re.findall(r"^    (\w+):", function, re.MULTILINE)) == set(get_settings_schema())


def test_workspace_cannot_choose_what_runs(declared_settings):
    assert {declared_settings[name]["scope"] for name in ("serverPath", "models", "device")} == {"machine"}


def test_manual_lists_the_servers_settings():
    rows = re.findall(
        r"^\| `(\w+)` \| `(.*?)` \|", read_utf8(REPOSITORY_DIRECTORY / "docs" / "settings.md"), re.MULTILINE
    )
    defaults = {name: setting["default"] for name, setting in get_settings_schema().items()}
    assert {name: json.loads(default) for name, default in rows} == defaults


def test_extension_has_the_servers_version(manifest):
    assert manifest["version"] == VERSION


@pytest.mark.parametrize("file_name", ["package.nls.json", "package.nls.ja.json"])
def test_each_display_language_names_every_command_and_setting(manifest, declared_settings, file_name):
    texts = [command["title"] for command in manifest["contributes"]["commands"]]
    texts += [setting["markdownDescription"] for setting in declared_settings.values()]
    keys = re.findall(r'"%([\w.]+)%"', json.dumps(manifest))
    assert set(texts) <= {f"%{key}%" for key in keys}
    assert set(json.loads(read_utf8(EXTENSION_DIRECTORY / file_name))) == set(keys)


def test_every_message_of_the_extension_has_a_japanese_translation():
    source = "".join(map(read_utf8, (EXTENSION_DIRECTORY / "src").glob("*.ts")))
    messages = set(map(json.loads, re.findall(r'l10n\.t\(\s*("(?:[^"\\]|\\.)*")', source)))
    japanese = json.loads(read_utf8(EXTENSION_DIRECTORY / "l10n" / "bundle.l10n.ja.json"))
    assert set(japanese) == messages
    assert all(("{0}" in english) == ("{0}" in translation) for english, translation in japanese.items())
