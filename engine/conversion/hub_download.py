"""The only network access in seqassist: downloading a Hugging Face model that the user named."""

import difflib
import os
import re
from pathlib import Path

from seqassist.engine.errors import SeqassistError

CONFIG_FILE_PATTERNS = ["config.json"]
MODEL_FILE_PATTERNS = ["*.json", "model*.safetensors", "*.model", "*.txt"]  # Excludes code and pickles.
HUB_PREFIX = "hf://"

_REPOSITORY_ID_PATTERN = re.compile(r"(?P<owner>\w[\w.-]*)/(?P<model>\w[\w.-]*)", re.ASCII)


def _is_repository_id(name: str) -> bool:
    """Return whether `name` is `OWNER/MODEL`, and does not resemble a mistyped local path."""
    match = _REPOSITORY_ID_PATTERN.fullmatch(name)
    if not match or os.path.lexists(match["owner"]):
        return False
    parent_names = [path.parent.name.lower() for path in Path().glob(f"*/{match['model']}/")]
    return not difflib.get_close_matches(match["owner"].lower(), parent_names)


def resolve_model_source(name: str, file_patterns: list[str] = MODEL_FILE_PATTERNS) -> Path:
    """Return the directory `name`, or download the hub model `OWNER/MODEL` or `hf://ID` and return its directory.

    Only the files that match `file_patterns` are downloaded, with a progress bar.
    """
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (`Path.expanduser` raises for an unknown user)
    if not name.startswith(HUB_PREFIX):
        if path.is_dir():
            return path
        if not _is_repository_id(name):
            raise SeqassistError(
                f"{name} is not a directory. It looks like a local path, so it was not sent to the hub: "
                f"for a hub model, write {HUB_PREFIX}OWNER/MODEL"
            )
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub

    repository_id = name.removeprefix(HUB_PREFIX)
    try:
        return Path(
            huggingface_hub.snapshot_download(repository_id, allow_patterns=file_patterns, ignore_patterns="*/*")
        )
    except Exception as error:  # The exceptions of the hub client and its HTTP library have no narrower base class.
        reason = str(error).strip().partition("\n")[0]
        raise SeqassistError(f"{name} is not a directory, and cannot be fetched from the hub: {reason}") from None
