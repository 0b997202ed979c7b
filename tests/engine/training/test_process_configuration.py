"""Only `configure_process` changes process-wide state, and it can run before torch loads."""

import os
import subprocess
import sys

SCRIPT = """
import os, sys, warnings
from seqassist.engine.training import configure_process

def print_state():
    has_filter = any("RNN module" in str(entry[1]) for entry in warnings.filters)
    print(os.environ.get("OMP_WAIT_POLICY"), os.environ["ONEDNN_PRIMITIVE_CACHE_CAPACITY"], has_filter)

print_state()
configure_process()
print_state()
print("torch" in sys.modules)
"""


def test_configure_process_sets_only_unset_variables_without_importing_torch():
    environment = os.environ | {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "7"}
    environment.pop("OMP_WAIT_POLICY", None)
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    assert output.splitlines() == ["None 7 False", "PASSIVE 7 True", "False"]
