"""Constructs the model that a config describes."""

from seqassist.engine.models.completion import CompletionModel
from seqassist.engine.models.config import CompletionConfig, Config, GruConfig
from seqassist.engine.models.gru import GruModel
from seqassist.engine.models.translation import TranslationModel

Model = CompletionModel | TranslationModel | GruModel


def build_model(config: Config) -> Model:
    """Return a randomly initialized model with the architecture and shape of `config`."""
    if isinstance(config, CompletionConfig):
        return CompletionModel(config)
    return GruModel(config) if isinstance(config, GruConfig) else TranslationModel(config)
