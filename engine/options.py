"""Option values that the engine, the server and the command line share. Importing this loads no library."""

from enum import StrEnum

MAX_THREAD_COUNT = 256


class TaskName(StrEnum):
    """What a model is for."""

    completion = "completion"
    translation = "translation"


class Device(StrEnum):
    """Where a model runs."""

    cpu = "cpu"
    cuda = "cuda"
