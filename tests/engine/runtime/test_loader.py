"""Tests the PyTorch backend on the CPU, and on a GPU if one is available."""

import pytest
import torch

from seqassist.engine import Completer, Translator

pytestmark = pytest.mark.parametrize("device", ["torch-cpu", pytest.param("cuda", marks=pytest.mark.cuda)])


def test_a_document_keeps_its_state_on_the_device(completer, prose, device):
    torch_completer = Completer(device=device)
    text = prose(0, 80)
    assert torch_completer.surprise(text)[0] == pytest.approx(completer.surprise(text)[0], rel=0.01)
    draft = torch_completer.draft()
    assert draft.suggest(text + "For more informa").startswith("tion")
    state = draft._context.state
    for tensor in (state._cache, state._last_node.state):
        assert isinstance(tensor, torch.Tensor) and tensor.device.type == device.removeprefix("torch-")


def test_translation_aligns(device):
    result = Translator(device=device).translate("My sister bought a big car yesterday.")
    assert [result.translation[slice(*span)] for span in result.partners((23, 26))] == ["車"]
