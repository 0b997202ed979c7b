#!/usr/bin/env python3
"""Compare the bits per byte of an imported model with `transformers`, before and after its attention window slides.

    PYTHONPATH=tests/support python benchmarks/import_quality.py MODEL_DIRECTORY HUB_NAME FILE... [--tokens 3072]

`transformers` runs in float32. Past the first window it re-encodes its context every 512 tokens, with the same mean
context length as the imported model.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
import transformers

from seqassist.engine import Completer
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID

STRIDE_TOKENS = 512


def compute_reference_bits(model: torch.nn.Module, tokens: torch.Tensor, window: int) -> np.ndarray:
    """Return the loss in bits of each of `tokens` after the BOS token, with a mean context of `window` tokens."""
    token_count = len(tokens) - 1
    losses = []
    for start, end in pairwise([0, *range(window, token_count, STRIDE_TOKENS), token_count]):
        context_start = max(1, (start + end) // 2 - window) if start else 1
        context = torch.cat([tokens[:1], tokens[context_start:end]])
        logits = model(context[None], logits_to_keep=end - start).logits[0]
        losses.append(torch.nn.functional.cross_entropy(logits, tokens[start + 1 : end + 1], reduction="none"))
    return torch.cat(losses).numpy() / np.log(2)


def main() -> None:
    """Score the files on the command line with both models, and print the comparison."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("hub")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--tokens", type=int, default=3072)
    args = parser.parse_args()
    torch.set_num_threads(1)
    completer = Completer(args.model, 1)
    hub_tokenizer = transformers.AutoTokenizer.from_pretrained(args.hub)
    hub_model = transformers.AutoModelForCausalLM.from_pretrained(args.hub, dtype=torch.float32).requires_grad_(False)
    window = completer.config.window
    totals = np.zeros((2, 3))
    for file in args.files:
        text = file.read_text(encoding="utf-8")
        tokens = completer.tokenizer.encode(text)[: args.tokens]
        hub_tokens = [hub_tokenizer.bos_token_id, *hub_tokenizer.encode(text, add_special_tokens=False)[: args.tokens]]
        state = completer.create_state()
        state.rewind_and_append(0, [BOS_EOS_TOKEN_ID])
        reference_bits = compute_reference_bits(hub_model, torch.tensor(hub_tokens), window)
        byte_counts = [len(completer.tokenizer.token_bytes[token]) for token in tokens]
        per_token = np.array([-np.log2(state.score(tokens)), reference_bits, byte_counts])
        totals += [per_token[:, :window].sum(1), per_token[:, window:].sum(1)]
    for label, (bits, reference_bits, byte_count) in zip(("first window", "later tokens"), totals, strict=True):
        difference = bits / reference_bits - 1
        print(f"{label}: {bits / byte_count:.4f}, transformers {reference_bits / byte_count:.4f} ({difference:+.2%})")


if __name__ == "__main__":
    main()
