"""ONNX export, Llama import and hub download."""

from seqassist.engine.conversion.llama_import import import_llama_model

__all__ = ["import_llama_model"]
