"""The inference backends, and the loader that selects one for a device."""

import os

from seqassist.engine.runtime.loader import check_device

# Official ONNX Runtime builds upload usage events unless this is set before the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = ["check_device"]
