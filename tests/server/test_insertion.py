"""`insertion` of `seqassist/translate`. `«` and `»` mark the selection, which is otherwise the whole document."""

import re

import pytest
from lsp_client import get_end_position

JAPANESE_REGEX = r"[^\n]*[ぁ-鿿][^\n]*"


def insert_translation(client, language, marked_text):
    """Return `marked_text`, a document in `language`, after the server's edits, or return the server's refusal."""
    marked_text = marked_text if "«" in marked_text else f"«{marked_text}»"
    before, selected, after = re.split("[«»]", marked_text)
    text = before + selected + after
    document = {"uri": "untitled:insertion"}
    client.open_uri(document["uri"], text, language)
    selection = {"start": get_end_position(before), "end": get_end_position(before + selected)}
    insertion = client.request("seqassist/translate", textDocument=document, range=selection)["insertion"]
    if "refusal" in insertion:
        return insertion["refusal"]
    lines = text.split("\n")
    for edit in reversed(insertion["edits"]):
        position = edit["range"]["start"]
        assert position == edit["range"]["end"]
        line = lines[position["line"]]
        lines[position["line"]] = line[: position["character"]] + edit["newText"] + line[position["character"] :]
    return "\n".join(lines)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("language", "template"),
    [
        ("plaintext", "I am a student. My sister bought\na big car.…\n\nGood morning.…\n"),
        ("plaintext", "My «sister»… bought a car."),
        ("git-commit", "Fix the parser…\n\n# Please enter the message.\n"),
        ("mail", "> Thank you for the book.…\n"),
        ("markdown", "| Name… | Meaning… |\n|---|---|\n| A big car… | An old house… |\n"),
        ("markdown", "Name… | Meaning…\n--|--\n"),
        ("markdown", "# Getting started… {#start}\n\n## Usage… ##\n\n## Options… {#options .wide}\n"),
        ("markdown", "The first line ends here.…\\\nThe second one ends here.…  \nIt is the last.…\n"),
        ("markdown", 'Read [the guide][a].…\n\n[a]: guide.md "The user guide"\n\n```sh\nnpm install it\n```\n'),
        ("markdown", "«Read [the» guide]… now.\n\n[the guide]: a.md\n"),
        ("markdown", "<!-- This is a note.… -->\n\n<table>\n<tr><td>Name…</td><td>Meaning…</td></tr>\n</table>\n"),
        ("markdown", '!!! note "A title"\n\n    Save the **file first.**…\n'),
        ("latex", "\\section{Getting started…}\\label{a}\n\nIt works well.…\n\nName… & Meaning… \\\\\n"),
        ("latex", "\\pagestyle{empty}\n\nIt works.… % This is a note.…\n"),
        ("restructuredtext", "Run this command…::\n\n    make all\n"),
        ("python", 'def f():\n    """Return the file name.…"""\n    return 1  # This is a note.…\n'),
        ("python", 'print("«The file was not found.»…")'),
        ("markdown", "---\ntitle: My first post\n---\nOpen the file.…\n\n```sh\n# Remove the file.\nrm x\n```\n"),
        ("python", 'run("select name from users")\n# Close the file.…\n'),
        ("javascript", "/** Returns the name.… */\nf('The file was not found.');"),
        ("javascript", "throw new Error('«The file was not found.»…');"),
        ("c", "/* Open the file.…*/ int a; // Close the door.…\nint b;\n"),
        ("csharp", "/// <summary>Opens the file.…</summary>\nclass A {}\n"),
        ("xml", "<a><!-- This is a note.… --></a>\n"),
        ("python", 'def f(a):\n    """Open it.…\n\n    Args:\n        a: The key…\n    """\n'),
        ("rust", "/// Opens the file.…\nfn f() {}\n"),
    ],
)
def test_translation_is_inserted_at_each_ellipsis_and_only_once(client, language, template, newline):
    template = template.replace("\n", newline)
    edited = insert_translation(client, language, template.replace("…", ""))
    pattern = f" {JAPANESE_REGEX}".join(map(re.escape, re.sub("[«»]", "", template).split("…")))
    assert re.fullmatch(pattern, edited), edited
    if "«" in template:
        edited = template.partition("»")[0] + "»" + edited[template.index("»") - 1 :]
    assert insert_translation(client, language, edited) == "duplicate"


@pytest.mark.parametrize(
    ("language", "text", "markup"),
    [
        ("markdown", "Use the &lt;script&gt; tag to load the file.", "&lt;script&gt;"),
        ("markdown", "Call `load_file()` before you save.", "`load_file()`"),
        ("markdown", "| Use a \\| between the names |\n|---|\n", "\\|"),
        ("markdown", "The value of $x^2$ is large.", "$x^2$"),
        ("latex", "About 50\\% of the users agree.", "50\\%"),
        ("latex", "The value of $x_1$ is large.", "$x_1$"),
        ("latex", "Open the \\texttt{user\\_name} field.", "\\texttt{user\\_name}"),
        ("restructuredtext", "Call :func:`load` before you save.", ":func:`load`"),
        ("csharp", "/// Use the &lt;script&gt; tag here.\n", "&lt;script&gt;"),
        ("java", "/** Returns {@code null} on failure. */\n", "{@code null}"),
    ],
)
def test_translation_uses_the_markup_of_the_english(client, language, text, markup):
    assert insert_translation(client, language, text).count(markup) == 2


def test_backslash_escaped_tag_stays_text(client):
    assert "&lt;div&gt;" in insert_translation(client, "markdown", r"Use the \<div\> tag here.")


def test_restructuredtext_title_keeps_adornments_of_its_width(client):
    overline, title, underline = insert_translation(client, "rst", "=====\nUsage\n=====").split("\n")
    assert overline == underline == "=" * len(title.encode("shift_jis"))


@pytest.mark.parametrize(
    ("language", "marked_text", "expected"),
    [
        ("python", 'print(«"missing"»)', "notProse"),
        ("python", 'print(«"The file was not found."»)', "notProse"),
        ("python", 'print("«The file was not found."»)', "notProse"),
        ("python", 'print(«"The file was not found.»")', "notProse"),
        ("javascript", 'throw new Error("The file was not found.");', "notProse"),
        ("python", 'print("«The file is", "not in there.»")', "notProse"),
        ("json", '{\n«"description": "The file was not found.",»\n"a": 1}', "notProse"),
        ("json", '{"description": "«The file was not found.»"}', "notProse"),
        ("markdown", "```sh\n«npm install the-package»\n```\n", "notProse"),
        ("markdown", '[guide]: guide.md "«The user guide»"\n', "notProse"),
        ("latex", "\\begin{verbatim}\n«Open the file.»\n\\end{verbatim}\n", "notProse"),
        ("python", 'print(b"«The file was not found.»")', "unsafe"),
        ("c", 'printf("«The file %s was not found.»", name);', "unsafe"),
        ("rust", 'fn f() { println!("«The file {} was not found.»", name); }', "unsafe"),
        ("rst", "=====  =======\nName   Meaning\n=====  =======\n", "unsafe"),
        ("rst", "+------+\n| Name |\n+------+\n", "unsafe"),
    ],
)
def test_selection_is_refused(client, language, marked_text, expected):
    assert insert_translation(client, language, marked_text) == expected
