"""Initializes the embeddings from a pretrained teacher model, so that related tokens start close together."""

from collections import defaultdict

import torch
from torch import Tensor
from torch.nn import functional as F

from seqassist.engine.conversion.hub_download import resolve_model_source
from seqassist.engine.errors import SeqassistError
from seqassist.engine.tokenizers.base import Tokenizer

TOKENS_PER_BATCH = 256
NOISE_SCALE = 0.25  # Separates tokens that the teacher treats as identical, such as " the" and "the".


@torch.no_grad()
def compute_teacher_embeddings(teacher_name: str, tokenizer: Tokenizer) -> Tensor:
    """Return one vector per token of `tokenizer`, from the Hugging Face model or directory `teacher_name`.

    The vector is the mean output of an encoder, or the mean input embedding of a causal model.
    """
    directory = resolve_model_source(teacher_name)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        teacher_tokenizer = transformers.AutoTokenizer.from_pretrained(directory, trust_remote_code=False)
        teacher = transformers.AutoModel.from_pretrained(
            directory, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise SeqassistError(f"cannot load {teacher_name} for a warm start: {str(error).splitlines()[0]}") from None
    is_causal = any(architecture.endswith("CausalLM") for architecture in teacher.config.architectures or ())
    texts = [token_bytes.decode("utf-8", "ignore") for token_bytes in tokenizer.token_bytes]
    teacher_sequences = teacher_tokenizer(texts, add_special_tokens=not is_causal)["input_ids"]
    tokens_by_length = defaultdict(list)  # Sequences of equal length need no padding.
    for token, sequence in enumerate(teacher_sequences):
        if texts[token] and sequence:
            tokens_by_length[len(sequence)].append(token)
    embeddings = torch.zeros(len(texts), teacher.config.hidden_size)
    for group in tokens_by_length.values():
        for start in range(0, len(group), TOKENS_PER_BATCH):
            tokens = group[start : start + TOKENS_PER_BATCH]
            inputs = torch.tensor([teacher_sequences[token] for token in tokens])
            outputs = teacher.get_input_embeddings()(inputs) if is_causal else teacher(inputs).last_hidden_state
            embeddings[tokens] = outputs.mean(1)
    return embeddings


def project_embeddings(embeddings: Tensor, width: int) -> Tensor:
    """Project `embeddings` [V, D] onto their first `width` principal components, and return unit vectors.

    The components are partially whitened, so that no direction dominates. A zero row becomes a random vector.
    """
    has_embedding = embeddings.any(1, keepdim=True)
    centered = (embeddings - embeddings[has_embedding[:, 0]].mean(0)) * has_embedding
    left_vectors, singular_values, _ = torch.linalg.svd(centered, full_matrices=False)
    components = (left_vectors * singular_values.sqrt())[:, :width]
    # A random rotation spreads the variance over all columns, which suits both Adam and int8 quantization.
    rotation = torch.linalg.qr(torch.randn(width, width)).Q[: components.shape[1]]
    projected = F.normalize(components @ rotation) * has_embedding
    return F.normalize(projected + NOISE_SCALE * width**-0.5 * torch.randn_like(projected))
