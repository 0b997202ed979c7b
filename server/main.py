"""Starts the server on standard input and output."""

import asyncio
import gc
import logging
import os
import sys
import threading
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from seqassist.engine.options import TaskName
from seqassist.engine.runtime import check_device
from seqassist.engine.storage import group_directories_by_task
from seqassist.server.error_formatting import format_error
from seqassist.server.lsp_types_import import import_lsp_types
from seqassist.server.request_priority import RequestPriority
from seqassist.server.transport import read_messages

logger = logging.getLogger(__name__)
GIL_SWITCH_INTERVAL_SECONDS = 0.0005  # bounds how long another thread's Python code delays a completion request


class _ProtocolStreams(NamedTuple):
    """The streams that carry LSP messages."""

    input: BinaryIO
    output: BinaryIO


def _take_standard_streams() -> _ProtocolStreams:
    """Reserve standard input and output for LSP. Any library, native too, then reads EOF and prints to stderr."""
    streams = _ProtocolStreams(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams


def _configure_logging() -> None:
    """Log the server's events to standard error, and silence the libraries whose records quote document text."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("seqassist").setLevel(logging.INFO)
    for library in ("pygls", "asyncio"):
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)


def run_server(model_directories: Sequence[Path], thread_count: int, device: str) -> None:
    """Serve LSP until the process exits. The client can override `model_directories`, `thread_count` and `device`.

    An invalid directory or device raises `SeqassistError` before any message is read.
    """
    directories_by_task = group_directories_by_task(model_directories)
    check_device(device)
    streams = _take_standard_streams()
    _configure_logging()
    threading.excepthook = lambda failure: logger.error("%s", format_error(failure.exc_value or Exception()))

    gc.disable()  # the imports create many permanent objects, and traversing them would delay start-up and keystrokes
    from seqassist.server.model_preloading import CompleterLoader
    from seqassist.server.settings import Settings, parse_settings

    defaults = Settings(models=directories_by_task, threads=thread_count, device=device)
    priority = RequestPriority()
    completer_loader = CompleterLoader(priority)
    messages = read_messages(streams.input)
    first_messages = list(islice(messages, 1))  # `initialize`, whose options can disable completion
    match first_messages:
        case [{"params": dict(params)}]:
            settings = parse_settings(params.get("initializationOptions"), defaults, defaults).settings
            if model_options := settings.get_model_options(TaskName.completion):
                completer_loader.preload_model(model_options)
    import_lsp_types()
    from seqassist.server.handlers import register_handlers
    from seqassist.server.language_server import Server
    from seqassist.server.message_loop import run_message_loop

    gc.freeze()
    gc.enable()
    sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)
    server = Server(defaults, priority, completer_loader)
    register_handlers(server)
    logger.info("seqassist %s started", server.version)

    async def serve_messages() -> None:
        loop = asyncio.get_running_loop()
        threading.excepthook = lambda failure: loop.call_soon_threadsafe(server.report_status, failure.exc_value)
        await run_message_loop(server.protocol, chain(first_messages, messages), streams.output)

    asyncio.run(serve_messages())
