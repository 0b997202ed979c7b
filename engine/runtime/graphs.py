"""The inference calls, as PyTorch modules over flat tensors. Each is exported as the ONNX graph of its `name`."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from seqassist.engine.models.completion import CompletionModel
from seqassist.engine.tokenizers.base import Tokenizer

CANDIDATE_TOKENS_PER_BEAM = 8


class ExampleInput(NamedTuple):
    """A tensor to trace a graph with, and the names of its dynamic axes by index."""

    tensor: Tensor
    dynamic_axes: dict[int, str]


def _create_integer_tensor(*shape: int) -> Tensor:
    return torch.ones(shape, dtype=torch.int64)


class Graph(nn.Module):
    """One inference call on `model`. Backends bind its inputs and outputs by position."""

    name: str
    device_output_indices: tuple[int, ...] = ()  # These outputs are not copied to the host.

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def create_example_inputs(self) -> list[ExampleInput]:
        """Return an example of each argument of `forward`, for tracing."""
        raise NotImplementedError


class AdvanceGraph(Graph):
    """The prefill call of a completion model, for a chunk of tokens."""

    name = "advance"
    device_output_indices = (1, 2)

    def forward(
        self, tokens: Tensor, state: Tensor, bias: Tensor | None, output_indices: Tensor | None, *past: Tensor
    ) -> list[Tensor]:
        """Return the next-token probabilities at `output_indices`, the new state, and any new keys and values.

        The arguments are those of `CompletionModel.advance`.
        """
        hidden, state, new_keys_values = self.model.advance(tokens, state, list(past), bias, output_indices)
        outputs = [self.model.vocabulary.compute_logits(hidden.squeeze(0)).softmax(-1), state]
        if new_keys_values:
            outputs.append(torch.cat(new_keys_values).unflatten(0, (len(new_keys_values), -1)))
        return outputs

    def create_example_inputs(self) -> list[ExampleInput]:
        """Return inputs for 5 new tokens after 7 cached ones."""
        state, past = self.model.create_empty_state(1)
        return [
            ExampleInput(_create_integer_tensor(1, 5), {1: "new_tokens"}),
            ExampleInput(state, {}),
            ExampleInput(self.model.build_attention_bias(5, 7), {0: "new_tokens", 2: "keys"}),
            ExampleInput(_create_integer_tensor(3), {0: "outputs"}),
            *(ExampleInput(torch.zeros(7, *tensor.shape[1:]), {0: "past_tokens"}) for tensor in past),
        ]


class StepGraph(AdvanceGraph):
    """`AdvanceGraph` for one token. Static shapes and the absence of a mask eliminate many small operators."""

    name = "step"

    def forward(self, token: Tensor, state: Tensor, *past: Tensor) -> list[Tensor]:  # type: ignore[override]
        """Return the outputs of `AdvanceGraph` for `token` [1, 1], which attends to all of `past`."""
        return super().forward(token, state, None, None, *past)

    def create_example_inputs(self) -> list[ExampleInput]:
        """Return inputs for one new token."""
        _, state, _, _, *past = super().create_example_inputs()
        return [ExampleInput(_create_integer_tensor(1, 1), {}), state, *past]


class EncodeGraph(Graph):
    """The encoder of a translation model."""

    name = "encode"

    def forward(self, source: Tensor) -> list[Tensor]:
        """Return the padding bias of `source` [B, S], followed by the tensors of the encoder memory."""
        padding_bias, memory = self.model.encode(source)
        return [padding_bias, *memory]

    def create_example_inputs(self) -> list[ExampleInput]:
        """Return a batch of 3 sources of 7 tokens."""
        return [ExampleInput(_create_integer_tensor(3, 7), {0: "batch", 1: "source"})]


class DecodeGraph(Graph):
    """The decoder of a translation model, with top-k selection over a vocabulary shortlist."""

    name = "decode"

    def __init__(self, model: Any, tokenizer: Tokenizer) -> None:
        super().__init__(model)
        tokens = [token for token in range(len(tokenizer)) if not tokenizer.is_latin_word(token)]
        self.static_shortlist = nn.Buffer(
            torch.tensor(tokens, dtype=torch.int32, device=model.vocabulary.weight.device)
        )

    def forward(
        self,
        tokens: Tensor,
        states: Tensor,
        output_indices: Tensor,
        copyable_tokens: Tensor,
        padding_bias: Tensor,
        *memory: Tensor,
    ) -> list[Tensor]:
        """Return the top log-probabilities and their tokens at `output_indices`, the new states, and the attention.

        Latin words are a third of the vocabulary, so only `copyable_tokens`, those of the sources, are scored.
        """
        hidden, states, attention = self.model.decode(tokens, states, padding_bias, list(memory))
        hidden = hidden.flatten(0, 1).index_select(0, output_indices)
        shortlists = (self.static_shortlist.long(), copyable_tokens)
        logits = [self.model.vocabulary.compute_selected_logits(hidden, shortlist) for shortlist in shortlists]
        log_probabilities, indices = torch.cat(logits, dim=1).log_softmax(-1).topk(CANDIDATE_TOKENS_PER_BEAM)
        return [log_probabilities, torch.cat(shortlists)[indices], states, attention]

    def create_example_inputs(self) -> list[ExampleInput]:
        """Return inputs for 3 sources, with several beams and tokens each if the architecture supports that."""
        config = self.model.config
        padding_bias, memory = self.model.encode(_create_integer_tensor(3, 7))
        if config.supports_multi_token_decoding:
            tokens = ExampleInput(_create_integer_tensor(6, 5), {0: "rows", 1: "new_tokens"})
        else:
            tokens = ExampleInput(_create_integer_tensor(3, 1), {0: "rows"})
        return [
            tokens,
            ExampleInput(torch.zeros(config.get_state_shape(len(tokens.tensor))), {2: "rows"}),
            ExampleInput(_create_integer_tensor(2), {0: "outputs"}),
            ExampleInput(_create_integer_tensor(4), {0: "copyable_tokens"}),
            ExampleInput(torch.zeros(padding_bias.shape), {0: "batch", 3: "source"}),
            *(
                ExampleInput(torch.zeros(tensor.shape), {1: "batch"} | ({0: "source"} if len(tensor) > 1 else {}))
                for tensor in memory
            ),
        ]


def create_graphs(model: nn.Module, tokenizer: Tokenizer) -> list[Graph]:
    """Return the graphs that serve `model`, whose vocabulary is that of `tokenizer`."""
    if isinstance(model, CompletionModel):
        return [AdvanceGraph(model), StepGraph(model)]
    return [EncodeGraph(model), DecodeGraph(model, tokenizer)]
