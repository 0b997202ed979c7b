"""Neovim, Helix and Emacs with the real server."""

import json
import re
import subprocess
from pathlib import Path

import pytest

# The emoji is 4 bytes in Helix's positions, 2 units in UTF-16 and 1 in Eglot's.
DOCUMENT_TEXT = "🙂🙂 My sister bought a big car yesterday.\n\n"


def test_neovim_accepts_ghost_text_and_shows_a_hover(tmp_path, environment, write_editor_configuration):
    write_editor_configuration(".config/nvim/init.lua", "lua")
    (tmp_path / "note.md").write_text(DOCUMENT_TEXT, encoding="utf-8")
    command = ["nvim", "-l", Path(__file__).with_name("neovim.lua")]
    observed = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=300))
    assert observed["ghost_text"].startswith("tion")
    assert observed["line"] == "For more informa" + observed["ghost_text"]
    assert re.search(r"【\*\*[^*]*車[^*]*\*\*】", observed["hover"])
    assert "<span" not in observed["hover"]


@pytest.mark.parametrize("name", ["note.md", "note.txt"])
def test_helix_shows_a_hover_and_completes_from_its_list(tmp_path, terminal, write_editor_configuration, name):
    write_editor_configuration(".config/helix/languages.toml", "toml")
    (tmp_path / name).write_text(DOCUMENT_TEXT, encoding="utf-8")
    terminal.start_program("hx", name)
    terminal.wait_for_screen("yesterday")
    terminal.press_keys("f", "c", ";")
    assert not re.search(r"\*|<span", terminal.wait_for_screen("【.*車.*】", repeated_keys=["Space", "k"]))
    terminal.press_keys("g", "e", "o", "For more informa")
    terminal.wait_for_screen("information")
    terminal.press_keys("Tab")
    terminal.wait_for_screen("For more information")


def test_emacs_shows_a_hover_and_completes(tmp_path, terminal, write_editor_configuration):
    write_editor_configuration(".emacs.d/init.el", "elisp")
    (tmp_path / "note.txt").write_text(DOCUMENT_TEXT, encoding="utf-8")
    terminal.start_program("emacs", "-nw", "--no-splash", "note.txt")
    terminal.wait_for_screen(r"\[eglot:")
    terminal.press_keys("C-s", "ca", "Enter")
    assert not re.search(r"\*\*|<span", terminal.wait_for_screen("【.*車.*】", repeated_keys=["C-b", "C-f"]))
    terminal.press_keys("M->", "For more informa")
    terminal.wait_for_screen("information", repeated_keys=["C-M-i"])  # the first press inserts only the common prefix


def test_emacs_reads_latex_as_latex_after_a_text_file(tmp_path, terminal, write_editor_configuration):
    write_editor_configuration(".emacs.d/init.el", "elisp")
    (tmp_path / "note.txt").write_text(DOCUMENT_TEXT, encoding="utf-8")
    (tmp_path / "paper.tex").write_text("The \\emph{server} reads the \\textbf{file}.\n", encoding="utf-8")
    terminal.start_program("emacs", "-nw", "--no-splash", "note.txt")
    terminal.wait_for_screen(r"\[eglot:")
    terminal.press_keys("C-x", "C-f", "paper.tex", "Enter")
    terminal.wait_for_screen(r"paper\.tex.*\[eglot:")
    terminal.press_keys("C-s", "rea", "Enter")
    screen = terminal.wait_for_screen("【.*読.*】", repeated_keys=["C-b", "C-f"])
    [translation] = re.findall(".*【.*", screen)
    assert "サーバー" in translation
    assert "\\" not in translation


@pytest.mark.parametrize(
    ("file_format", "text"),
    [
        ("unix", "10%\r50%\rdone\n\n\n\nI am a student.\n"),
        ("dos", "10%\r50%\rdone\r\n\r\n\r\n\r\nI am a student.\r\n"),
        ("mac", "done\r\r\r\rI am a student.\r"),
    ],
    ids=["unix", "dos", "mac"],
)
def test_neovim_and_the_server_count_the_same_lines(
    tmp_path, environment, write_editor_configuration, file_format, text
):
    write_editor_configuration(".config/nvim/init.lua", "lua")
    (tmp_path / "note.md").write_text(text, encoding="utf-8", newline="")
    script = Path(__file__).with_name("neovim_carriage_return.lua")
    command = ["nvim", "--headless", "-n", "--cmd", f"set fileformats={file_format}", "note.md", "-S", script, "+qa!"]
    hover = subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=300, encoding="utf-8")
    assert re.search(r"【\*\*[^*]*車[^*]*\*\*】", hover)
