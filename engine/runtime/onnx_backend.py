"""The CPU backend, which runs a model directory's int8 graphs with ONNX Runtime. It never imports torch."""

import numpy as np
import onnxruntime

from seqassist.engine.runtime.interface import Array, GraphFunction, get_default_thread_count
from seqassist.engine.storage.model_directory import WEIGHTS_FILE, ModelDirectory


class OnnxRuntime:
    """The `Runtime` for the ONNX graphs in `directory`."""

    def __init__(self, directory: ModelDirectory) -> None:
        onnxruntime.disable_telemetry_events()  # A host program may have imported the library before seqassist.
        self._directory = directory

    def load_graph(self, graph: str, threads: int | None) -> GraphFunction:
        """Create an inference session for `graph` with `threads` threads, and return a function that runs it."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or get_default_thread_count()
        options.log_severity_level = 4  # Fatal errors only.
        options.enable_mem_pattern = False  # It would cache an allocation plan for every input shape.
        options.enable_cpu_mem_arena = graph != "step"  # For its small tensors, malloc is faster.
        try:
            path = self._directory.path / f"{graph}.onnx"
            session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], enable_fallback=False)
        except Exception:  # ONNX Runtime's exceptions have no narrower base class.
            raise self._directory.create_corruption_error(f"{graph}.onnx or {WEIGHTS_FILE}") from None
        input_names = [argument.name for argument in session.get_inputs()]
        output_names = [argument.name for argument in session.get_outputs()]
        return lambda *arrays: session.run(output_names, dict(zip(input_names, arrays, strict=True)))

    def allocate_array(self, shape: tuple[int, ...]) -> Array:
        """Allocate an uninitialized float32 array of `shape`."""
        return np.empty(shape, dtype=np.float32)
