"""One handler for each LSP method. A handler finds the document, calls a service, and wraps the result in LSP types."""

import re
import zlib
from collections.abc import Callable
from typing import Any

from lsprotocol import types

from seqassist.engine.errors import SeqassistError
from seqassist.engine.text import encode_utf8
from seqassist.server import protocol_extensions
from seqassist.server.document import Document
from seqassist.server.hover_style import select_hover_style
from seqassist.server.language_server import Server
from seqassist.server.message_loop import watch_parent_process

_WORD_PREFIX_PATTERN = re.compile(r"\w*\Z")
_MAX_WORD_CHARACTERS = 64


def handle_initialize(server: Server, params: types.InitializeParams) -> None:
    """Apply the initialization options in `params`, and watch the editor's process."""
    if server.workspace.root_uri and not server.workspace.folders:
        server.workspace.add_folder(types.WorkspaceFolder(server.workspace.root_uri, "root"))
    server.apply_settings(params.initialization_options)
    server.default_settings = server.settings  # later configuration overrides these
    server.completer_loader.discard_preloaded_model()
    if params.process_id:
        watch_parent_process(params.process_id)


def handle_initialized(server: Server, params: types.InitializedParams) -> None:
    """Send the first status, and register the file watcher."""
    server.is_initialized = True
    server.report_status()
    server.rescan_workspace()


def handle_configuration_change(server: Server, params: types.DidChangeConfigurationParams) -> None:
    """Apply the settings in `params`."""
    if params.settings:  # some clients send empty settings at start-up
        server.apply_settings(params.settings)


def handle_workspace_change(server: Server, params: object) -> None:
    """Rescan the workspace after any change of its files or roots."""
    server.rescan_workspace()


def handle_document_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    """Store and index the document in `params`, replacing an open one with the same URI."""
    item = params.text_document
    server.close_document(item.uri)
    encoding = server.server_capabilities.position_encoding or "utf-16"
    try:
        document = Document(item, encoding, server.protocol.client_name)
    except SeqassistError as error:
        server.disable_document(item.uri, str(error))
        return
    server.documents[item.uri] = document
    server.index_document(document)


def handle_document_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    """Apply the content changes in `params` in order."""
    if document := server.documents.get(params.text_document.uri):
        try:
            for change in params.content_changes:
                document.apply_change(change)
        except SeqassistError as error:
            server.disable_document(params.text_document.uri, str(error))
            return
        if service := server.get_completion_service(document):
            service.record_edit(document)


def handle_document_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    """Discard the document that `params` names."""
    server.close_document(params.text_document.uri)


async def handle_inline_completion(server: Server, params: types.InlineCompletionParams) -> types.InlineCompletionList:
    """Return the ghost text at the position in `params`, or several candidates if the user invoked the request."""
    document = server.documents.get(params.text_document.uri)
    items = []
    if document and (service := server.get_completion_service(document)):
        caret = document.buffer.get_offset(params.position)
        selected_item = params.context.selected_completion_info
        prefix = document.buffer[document.buffer.get_offset(selected_item.range.start) : caret] if selected_item else ""
        is_invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        for text in await service.get_completions(document, caret, None if is_invoked else server.settings.eagerness):
            # With a completion list open, ghost text shows only if it extends the selected item over the same range.
            if selected_item and (prefix + text).startswith(selected_item.text):
                items.append(types.InlineCompletionItem(prefix + text, range=selected_item.range))
            else:
                items.append(types.InlineCompletionItem(text, range=types.Range(params.position, params.position)))
    return types.InlineCompletionList(items)


async def handle_completion(server: Server, params: types.CompletionParams) -> types.CompletionList:
    """Return a completion list at the position in `params`, for editors without ghost text.

    Editors filter the list by the word prefix before the caret, so each item starts with that prefix.
    """
    document = server.documents.get(params.text_document.uri)
    items = []
    if document and (service := server.get_completion_service(document)):
        caret = document.buffer.get_offset(params.position)
        prefix = _WORD_PREFIX_PATTERN.findall(document.buffer[max(0, caret - _MAX_WORD_CHARACTERS) : caret])[0]
        prefix_range = document.buffer.get_range(caret - len(prefix), caret)
        kind = types.CompletionItemKind.Text
        for rank, suggestion in enumerate(await service.get_completions(document, caret, eagerness=None)):
            edit = types.TextEdit(prefix_range, prefix + suggestion)
            items.append(types.CompletionItem(edit.new_text, kind=kind, sort_text=str(rank), text_edit=edit))
    return types.CompletionList(is_incomplete=True, items=items)


async def handle_hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    """Return the translation of the sentence at the position in `params`."""
    document = server.documents.get(params.text_document.uri)
    if document and (service := server.get_translation_service(document)):
        style = select_hover_style(server.client_capabilities)
        return await service.get_hover(document, document.buffer.get_offset(params.position), style)
    return None


async def handle_aligned_words(server: Server, params: types.TextDocumentPositionParams) -> list[types.Range]:
    """Return the English words that align with the same Japanese words as the one at the position in `params`."""
    document = server.documents.get(params.text_document.uri)
    if document and (service := server.get_translation_service(document)):
        return await service.get_aligned_words(document, document.buffer.get_offset(params.position))
    return []


async def handle_sentence_range(server: Server, params: types.TextDocumentPositionParams) -> types.Range | None:
    """Return the range of the sentence that a hover at the position in `params` translates."""
    document = server.documents.get(params.text_document.uri)
    if document and (service := server.get_translation_service(document)):
        return await service.get_sentence_range(document, document.buffer.get_offset(params.position))
    return None


async def handle_translate(server: Server, params: protocol_extensions.TranslateParams) -> dict[str, Any] | None:
    """Return the translation of the range in `params`."""
    if not server.translation_service:
        raise SeqassistError("translation is off: set seqassist.hover to true")
    if not (document := server.documents.get(params.text_document.uri)):
        raise SeqassistError("the document is not open in the server")
    return await server.translation_service.translate_selection(document, *document.get_span(params.range))


def handle_checksum(server: Server, params: types.TextDocumentIdentifier) -> int | None:
    """Return the CRC-32 of the server's copy of the document that `params` names, or None if it is not open."""
    document = server.documents.get(params.uri)
    return zlib.crc32(encode_utf8(document.buffer.text)) if document else None


_NOTIFICATION_HANDLERS: dict[str, Callable[[Server, Any], None]] = {
    types.INITIALIZED: handle_initialized,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: handle_configuration_change,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: handle_workspace_change,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: handle_workspace_change,
    types.TEXT_DOCUMENT_DID_OPEN: handle_document_open,
    types.TEXT_DOCUMENT_DID_CHANGE: handle_document_change,
    types.TEXT_DOCUMENT_DID_CLOSE: handle_document_close,
}
_REQUEST_HANDLERS: dict[str, Callable[[Server, Any], Any]] = {
    types.INITIALIZE: handle_initialize,
    types.TEXT_DOCUMENT_INLINE_COMPLETION: handle_inline_completion,
    types.TEXT_DOCUMENT_COMPLETION: handle_completion,
    types.TEXT_DOCUMENT_HOVER: handle_hover,
    protocol_extensions.ALIGNED_WORDS: handle_aligned_words,
    protocol_extensions.SENTENCE_RANGE: handle_sentence_range,
    protocol_extensions.TRANSLATE: handle_translate,
    protocol_extensions.CHECKSUM: handle_checksum,
}
_CAPABILITY_OPTIONS: dict[str, object] = {types.TEXT_DOCUMENT_INLINE_COMPLETION: types.InlineCompletionOptions()}


def register_handlers(server: Server) -> None:
    """Register every handler of this module with `server`."""
    for method, notification_handler in _NOTIFICATION_HANDLERS.items():
        server.protocol.register_notification_handler(method, notification_handler)
    for method, request_handler in _REQUEST_HANDLERS.items():
        server.protocol.register_request_handler(method, request_handler, _CAPABILITY_OPTIONS.get(method))
