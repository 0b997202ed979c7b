"""Documents with the expected hover or `translate` output, through the real server and command line."""

import json
import re
from pathlib import Path

import pytest
from lsp_client import get_end_position

CASES = json.loads(Path(__file__).with_name("prose_cases.json").read_text(encoding="utf-8"))


def get_hover_translation(client, file_name, language, text, word):
    """Return the Japanese of the hover on `word`, without highlight markers and escapes."""
    path = Path("/cases", file_name).absolute()
    document = {"uri": path.as_uri(), "languageId": language, "version": 0, "text": text}
    client.notify("textDocument/didOpen", textDocument=document)
    hover = client.hover(path, get_end_position(text[: text.index(word) + 1]))
    paragraph = re.sub(r"【\*\*|\*\*】", "", hover["contents"]["value"].split("\n\n")[0]) if hover else ""
    return re.sub(r"(`+).*?\1|\\(.)", lambda match: match[2] or match[0], paragraph)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_case(client, seqassist, case):
    expected = case["expect"]
    if case["action"] == "translate":
        output = seqassist("translate", stdin=case["text"]).stdout
    else:
        output = get_hover_translation(client, case["file_name"], case["language_id"], case["text"], case["at"])
    assert bool(output) != expected.get("nothing", False)
    if sentence := expected.get("same_as_sentence"):
        assert output == get_hover_translation(client, "plain.txt", "plaintext", sentence, case["at"])
    assert [part for part in expected.get("contains", []) if part not in output] == []
    assert [part for part in expected.get("lacks", []) if part in output] == []
