"""Process-wide settings for training."""

import os
import warnings


def configure_process() -> None:
    """Set the environment variables and the warning filter for training. Call this before torch is imported.

    Variables that are already set keep their values.
    """
    # Spin-waiting threads are 3% faster on idle cores, and several times slower on busy ones.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Each batch shape caches megabytes of LSTM kernels, and the default capacity is 1,024 entries.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
    # torch cannot flatten an LSTM's bf16 weights for cuDNN, and copying them on each call is cheap.
    warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")
