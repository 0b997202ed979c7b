"""The optimizers: Muon for the hidden weight matrices, and AdamW for all other parameters."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from seqassist.engine.storage.weights import is_matrix
from seqassist.engine.training.hyperparameters import Hyperparameters

MUON_MOMENTUM = 0.9
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_ITERATIONS = 4


def orthogonalize_matrices(matrices: Tensor) -> Tensor:
    """Return `matrices` [N, rows, columns] with all singular values moved close to 1.

    The Newton-Schulz iterations run on the smaller Gram matrix, and in fp32. `torch.optim.Muon` always uses bf16,
    which is several times slower on a CPU without bf16 instructions.
    """
    is_tall = matrices.shape[1] > matrices.shape[2]
    gram = matrices.mT @ matrices if is_tall else matrices @ matrices.mT
    scale = gram.norm(dim=(1, 2), keepdim=True).clamp(min=1e-30)
    gram /= scale
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    whitening = None
    for iteration in range(_NEWTON_SCHULZ_ITERATIONS):
        factor = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        factor.diagonal(dim1=1, dim2=2).add_(linear)
        whitening = factor if whitening is None else factor @ whitening
        if iteration < _NEWTON_SCHULZ_ITERATIONS - 1:
            gram = factor @ gram @ factor
    assert whitening is not None
    whitening = whitening * scale.rsqrt()
    return matrices @ whitening if is_tall else whitening @ matrices


class Muon(torch.optim.Optimizer):
    """Muon, batched over matrices of equal shape, because a GPU takes longer to launch a small product than run it."""

    def __init__(self, parameters: Iterable[Tensor], learning_rate: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": learning_rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Apply weight decay and the orthogonalized Nesterov momentum to each matrix."""
        (group,) = self.param_groups
        matrices_by_shape = defaultdict(list)
        for matrix in group["params"]:
            matrices_by_shape[matrix.shape].append(matrix)
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        for (row_count, column_count), matrices in matrices_by_shape.items():
            gradients = [matrix.grad for matrix in matrices]
            momenta = [self.state[matrix]["momentum"] for matrix in matrices]
            torch.foreach.lerp_(momenta, gradients, 1 - MUON_MOMENTUM)
            updates = orthogonalize_matrices(torch.stack(gradients).lerp_(torch.stack(momenta), MUON_MOMENTUM))
            torch.foreach.mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            step_size = group["lr"] * max(1, row_count / column_count) ** 0.5
            torch.foreach.sub_(matrices, updates.unbind(), alpha=step_size)


class CombinedOptimizer:
    """Muon and AdamW over the parameters of `model`, with one learning-rate schedule."""

    def __init__(self, model: nn.Module, hyperparameters: Hyperparameters) -> None:
        remaining = dict(model.named_parameters())
        embeddings = [remaining.pop(name) for name in list(remaining) if name.endswith("vocabulary.weight")]
        matrices = [remaining.pop(name) for name in list(remaining) if is_matrix(name, remaining[name])]
        adamw_groups: list[dict] = [
            {"params": embeddings, "lr": hyperparameters.embedding_rate},
            {"params": list(remaining.values())},
        ]
        self._optimizers: list[torch.optim.Optimizer] = [
            Muon(matrices, hyperparameters.rate, hyperparameters.weight_decay),
            torch.optim.AdamW(
                adamw_groups, lr=hyperparameters.rate / 2, betas=(0.9, 0.99), eps=1e-10, weight_decay=0, fused=True
            ),
        ]
        self._groups = [group for optimizer in self._optimizers for group in optimizer.param_groups]
        self._peak_learning_rates = [group["lr"] for group in self._groups]

    def step(self, learning_rate_scale: float) -> None:
        """Update the parameters, with each peak learning rate multiplied by `learning_rate_scale`."""
        for group, peak_learning_rate in zip(self._groups, self._peak_learning_rates, strict=True):
            group["lr"] = peak_learning_rate * learning_rate_scale
        for optimizer in self._optimizers:
            optimizer.step()

    def _get_parameter_states(self) -> list[dict[str, Tensor]]:
        """Return the state of each parameter. Checkpoints depend on this order."""
        return [
            optimizer.state[parameter]
            for optimizer in self._optimizers
            for group in optimizer.param_groups
            for parameter in group["params"]
        ]

    def state_dict(self) -> dict[str, Tensor]:
        """Return all state tensors, keyed by `<parameter index>.<state name>`."""
        states = enumerate(self._get_parameter_states())
        return {f"{index}.{name}": tensor for index, state in states for name, tensor in state.items()}

    def load_state_dict(self, tensors: dict[str, Tensor]) -> None:
        """Restore the `tensors` that `state_dict` returned, on the device of the parameters."""
        states = self._get_parameter_states()
        device = self._groups[0]["params"][0].device
        for key, tensor in tensors.items():
            index, name = key.split(".")
            states[int(index)][name] = tensor.to(device)
