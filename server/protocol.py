"""Validates messages and converts errors, so that every request gets one response and no error quotes a document.

pygls 3.0 sends no response to a malformed request or after `shutdown`, and puts the message and traceback of an
exception in its response. This module corrects that through public members of pygls only.
"""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, EnumType
from typing import Any

from lsprotocol import types
from lsprotocol.types import ErrorCodes, LSPErrorCodes
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

from seqassist.engine.errors import SeqassistError
from seqassist.server.error_formatting import format_error
from seqassist.server.protocol_extensions import REQUEST_TYPES
from seqassist.server.transport import MessageError, encode_error_response

logger = logging.getLogger(__name__)
_TEXT_SYNC_METHODS = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE)
_MAX_QUOTED_METHOD_CHARACTERS = 100


def _get_request_id(data: Any) -> int | str | None:
    return data["id"] if isinstance(data, dict) and type(data.get("id")) in (int, str) else None


def _is_json_rpc(data: Any) -> bool:
    if not isinstance(data, dict) or data.get("jsonrpc") != "2.0":
        return False
    if "method" in data:
        return isinstance(data["method"], str) and ("id" not in data or _get_request_id(data) is not None)
    return "result" in data or "error" in data


def _structure_enum(value: Any, enum_type: type[Enum]) -> Any:
    """Return the member of `enum_type` for `value`, or `value` itself if it is a number or string that has none."""
    return value if type(value) in (int, str) and value not in enum_type else enum_type(value)


@contextmanager
def _convert_errors(method: str) -> Iterator[None]:
    """Replace an exception in the handler of `method` with a JSON-RPC error that contains no document text."""
    try:
        yield
    except Exception as error:
        message = format_error(error)
        logger.error("%s failed: %s", method, message)
        code = LSPErrorCodes.RequestFailed if isinstance(error, SeqassistError) else ErrorCodes.InternalError
        raise JsonRpcException(message=message, code=code) from None


class ServerProtocol(LanguageServerProtocol):
    """The pygls protocol, with the LSP lifecycle enforced and with no document store of its own."""

    def __init__(self, server: Any, converter: Any) -> None:
        """Serve `server`, and make `converter` keep unknown enumeration values, as LSP requires."""
        super().__init__(server, converter)
        self.server = server
        self.client_name = ""
        self.has_received_initialize = False
        self.is_shut_down = False
        for lsp_type in vars(types).values():
            if isinstance(lsp_type, EnumType):
                converter.register_structure_hook(lsp_type, _structure_enum)
        for method in list(self.fm.builtin_features):  # these would keep a second copy of each document
            if method in _TEXT_SYNC_METHODS or method.startswith("notebookDocument/"):
                del self.fm.builtin_features[method]

    def get_message_type(self, method: str) -> type[Any] | None:
        """Return the message class of `method`, which can be one of the protocol extensions."""
        return REQUEST_TYPES.get(method) or super().get_message_type(method)

    def register_request_handler(self, method: str, handler: Callable[[Any, Any], Any], options: object = None) -> None:
        """Respond to `method` with the result of `handler(server, params)`. `options` are its server capability."""

        def call_handler(params: Any) -> Any:
            with _convert_errors(method):
                return handler(self.server, params)

        async def await_handler(params: Any) -> Any:
            with _convert_errors(method):
                return await handler(self.server, params)

        self.fm.feature(method, options)(await_handler if inspect.iscoroutinefunction(handler) else call_handler)

    def register_notification_handler(self, method: str, handler: Callable[[Any, Any], None]) -> None:
        """Call `handler(server, params)` for each notification `method`, and show its error in the editor."""

        def call_handler(params: Any) -> None:
            try:
                handler(self.server, params)
            except Exception as error:
                self.server.show_error_message(format_error(error))

        self.fm.feature(method)(call_handler)

    def receive_message(self, data: Any) -> None:
        """Validate and dispatch `data`, which is one item of `transport.read_messages`."""
        request_id = _get_request_id(data)
        if isinstance(data, MessageError):
            self._write_error(None, data)
        elif not _is_json_rpc(data):
            self._write_error(request_id, MessageError(ErrorCodes.InvalidRequest, "the message is not JSON-RPC 2.0"))
        elif "method" not in data:
            return  # the client's response to a registration, which changes nothing
        elif error := self._check_method(data["method"]):
            if request_id is not None:
                self._write_error(request_id, error)
        else:
            self._dispatch_message(data["method"], data)

    def _check_method(self, method: str) -> MessageError | None:
        """Return an error if `method` is unknown, or invalid at this stage of the lifecycle."""
        if self.is_shut_down:
            return MessageError(ErrorCodes.InvalidRequest, "the server was shut down")
        if method == types.INITIALIZE:
            if self.has_received_initialize:
                return MessageError(ErrorCodes.InvalidRequest, "the server is already initialized")
        elif not self.has_received_initialize:
            return MessageError(ErrorCodes.ServerNotInitialized, "the server is not initialized")
        if method not in self.fm.features and method not in self.fm.builtin_features and method != types.CANCEL_REQUEST:
            return MessageError(ErrorCodes.MethodNotFound, f"unknown method {method[:_MAX_QUOTED_METHOD_CHARACTERS]}")
        return None

    def _write_error(self, request_id: int | str | None, error: MessageError) -> None:
        """Write an error response. pygls has no public method for one, and omits an `id` of null."""
        logger.warning("rejected a message with error code %d", error.code)
        assert self.writer
        self.writer.write(encode_error_response(request_id, error))

    def _dispatch_message(self, method: str, data: dict[str, Any]) -> None:
        try:
            message = self.structure_message(data)
        except JsonRpcException:
            message = None
        # pygls would send no response to a notification that has an `id`, or to a request that has an `error`.
        if not hasattr(message, "method") or hasattr(message, "id") != ("id" in data):
            self._reject_malformed_message(method, data)
            return
        if method == types.INITIALIZE:
            self.has_received_initialize = True
            self.client_name = message.params.client_info.name if message.params.client_info else ""
        self.is_shut_down = method == types.SHUTDOWN
        self.handle_message(message)

    def _reject_malformed_message(self, method: str, data: dict[str, Any]) -> None:
        if "id" in data:
            self._write_error(data["id"], MessageError(ErrorCodes.InvalidParams, f"malformed parameters for {method}"))
        else:
            self.server.show_error_message(f"the editor sent a malformed {method}")
        if method == types.TEXT_DOCUMENT_DID_CHANGE:
            with suppress(KeyError, TypeError):
                self.server.disable_document(data["params"]["textDocument"]["uri"], "an edit could not be applied")
