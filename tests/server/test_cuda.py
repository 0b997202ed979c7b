"""The server on a GPU."""

import pytest
from lsp_client import get_end_position


@pytest.mark.cuda
def test_gpu_serves_completions_and_hovers(start_server, tmp_path):
    text = "I am a student. For more informa"
    path = tmp_path / "a.md"
    with start_server("--device", "cuda") as client:
        client.open(path, text)
        assert client.get_ghost_text(path, get_end_position(text)).startswith("tion")
        assert "学生" in client.hover(path, get_end_position("I am a stu"))["contents"]["value"]
        assert "window/showMessage" not in client.received_messages
