"""The message loop, which ends the process on `exit`, at the end of input, or when the editor terminates.

The loop of pygls 3.0 sends no response to a malformed request, and its exit waits for the model threads.
"""

import asyncio
import logging
import os
import threading
from collections.abc import Iterable
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types
from pygls.io_ import StdoutWriter

from seqassist.server.protocol import ServerProtocol

logger = logging.getLogger(__name__)
_END_OF_INPUT = object()


def _exit_process(status: int) -> NoReturn:
    """Exit immediately. There is no state to save, and a normal exit would wait for the model threads."""
    logger.info("exiting with status %d", status)
    os._exit(status)


def watch_parent_process(parent_pid: int) -> None:
    """Start a daemon thread that exits the server with status 1 when process `parent_pid` terminates.

    EOF on stdin is not sufficient, because a child of the editor can inherit the pipe. If `parent_pid` is
    not visible, as in another PID namespace, the thread returns and the server keeps running.
    """

    def wait_for_parent() -> None:
        import psutil

        try:
            psutil.Process(parent_pid).wait()
        except psutil.Error:
            return
        _exit_process(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()


async def run_message_loop(protocol: ServerProtocol, messages: Iterable[Any], output: BinaryIO) -> NoReturn:
    """Read the blocking iterable `messages` on a thread, and pass each to `protocol`, which writes to `output`."""
    loop = asyncio.get_running_loop()
    queue = asyncio.Queue[Any]()

    def enqueue_messages() -> None:
        try:
            for message in messages:
                loop.call_soon_threadsafe(queue.put_nowait, message)
        finally:
            loop.call_soon_threadsafe(queue.put_nowait, _END_OF_INPUT)

    protocol.set_writer(StdoutWriter(output))
    threading.Thread(target=enqueue_messages, daemon=True).start()
    while (message := await queue.get()) is not _END_OF_INPUT:
        if isinstance(message, dict) and message.get("method") == types.EXIT:
            _exit_process(0 if protocol.is_shut_down else 1)
        try:
            protocol.receive_message(message)
        except BrokenPipeError:
            break
        await asyncio.sleep(0)  # a request's handler must read the text before the next edit changes it
    _exit_process(0)
