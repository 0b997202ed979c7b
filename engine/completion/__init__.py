"""Text completion: per-document KV cache, token healing, suggestion selection and sampling."""

from seqassist.engine.completion.completer import Completer
from seqassist.engine.completion.kv_cache import get_cache_shape
from seqassist.engine.completion.session import REQUIRED_CONTEXT_CHARACTERS, Draft
from seqassist.engine.completion.suggestion_selector import DISPLAY_COST_BY_EAGERNESS

__all__ = ["DISPLAY_COST_BY_EAGERNESS", "REQUIRED_CONTEXT_CHARACTERS", "Completer", "Draft", "get_cache_shape"]
