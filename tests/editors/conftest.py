"""Real editors, each with the configuration that docs/editors.md shows. `.ci/run` installs them."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from polling import wait_until

MANUAL_PATH = Path(__file__).parents[2] / "docs" / "editors.md"


@pytest.fixture
def environment(tmp_path):
    """Return the environment variables of an editor whose home directory is `tmp_path`."""
    editors = os.environ.get("SEQASSIST_EDITORS")
    if not editors:
        pytest.skip("SEQASSIST_EDITORS does not name a directory with nvim, hx and emacs")
    path = os.pathsep.join([sysconfig.get_path("scripts"), editors, os.defpath])
    return {"PATH": path, "HOME": str(tmp_path), "LANG": "C.UTF-8"}


@pytest.fixture
def write_editor_configuration(tmp_path):
    """Return a function that writes the manual's code block in `language` to `relative_path` under `tmp_path`."""

    def write_configuration(relative_path, language):
        [block] = re.findall(rf"```{language}\n(.*?)```", MANUAL_PATH.read_text(encoding="utf-8"), re.DOTALL)
        (tmp_path / relative_path).parent.mkdir(parents=True)
        (tmp_path / relative_path).write_text(block, encoding="utf-8")

    return write_configuration


class Terminal:
    """A tmux session with its own socket, in which an editor runs."""

    def __init__(self, directory, environment):
        self._directory = directory
        self._environment = environment

    def run_tmux(self, *arguments):
        """Run tmux with `arguments`, and return its output."""
        command = ["tmux", "-u", "-S", "tmux.socket", *arguments]
        return subprocess.check_output(command, cwd=self._directory, env=self._environment, encoding="utf-8")

    def start_program(self, *command):
        """Start `command` in a new session."""
        self.run_tmux("new-session", "-d", "-x", "120", "-y", "30", *command)

    def press_keys(self, *keys):
        """Send `keys`, in the notation of tmux, to the program."""
        self.run_tmux("send-keys", *keys)

    def wait_for_screen(self, pattern, repeated_keys=()):
        """Return the screen once it matches `pattern`. `repeated_keys` are resent, as a starting server misses them."""
        screen = ""

        def poll_screen():
            nonlocal screen
            screen = self.run_tmux("capture-pane", "-p")
            match = re.search(pattern, screen)
            if not match and repeated_keys:
                self.press_keys(*repeated_keys)
            return match

        wait_until(poll_screen, interval_seconds=1 if repeated_keys else 0.1, describe_failure=lambda: screen)
        return screen


@pytest.fixture
def terminal(tmp_path, environment):
    """Yield a `Terminal`, and end its programs after the test."""
    terminal = Terminal(tmp_path, environment)
    yield terminal
    terminal.run_tmux("kill-server")
