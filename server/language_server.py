"""The language server's state: the settings, the open documents, and the completion and translation services."""

import logging
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import FeatureRequestError
from pygls.lsp.server import LanguageServer

from seqassist.engine.filesystem import WATCHED_FILES_GLOB, contains_home
from seqassist.engine.options import TaskName
from seqassist.engine.version import VERSION
from seqassist.server.completion_service import CompletionService
from seqassist.server.document import Document, convert_uri_to_path
from seqassist.server.error_formatting import format_error
from seqassist.server.model_preloading import CompleterLoader
from seqassist.server.model_worker import ModelStatus, ModelThread
from seqassist.server.protocol import ServerProtocol
from seqassist.server.protocol_extensions import REFUSED_SETTINGS_CAPABILITY, SETTING_REFUSED, STATUS, STATUS_CAPABILITY
from seqassist.server.request_priority import RequestPriority
from seqassist.server.settings import ModelOptions, SettingRefusal, Settings, is_enabled, parse_settings
from seqassist.server.translation_service import TranslationService

logger = logging.getLogger(__name__)
_WATCHER_ID = "files"


class Server(LanguageServer):
    """The state that the handlers share. Only the event loop's thread accesses it."""

    protocol: ServerProtocol

    def __init__(
        self, default_settings: Settings, priority: RequestPriority, completer_loader: CompleterLoader
    ) -> None:
        """Create a server whose `default_settings`, from the command line, the client can override.

        Both services share `priority`. `completer_loader` can hold a completion model that is already loading.
        """
        super().__init__("seqassist", VERSION, protocol_cls=ServerProtocol)
        self.default_settings = default_settings
        self.settings = default_settings
        self.completer_loader = completer_loader
        self.documents: dict[str, Document] = {}
        self.completion_service: CompletionService | None = None
        self.translation_service: TranslationService | None = None
        self.is_initialized = False
        self._is_watching_files = False
        self._refusals: list[SettingRefusal] = []
        self._priority = priority
        self._model_threads = {task: ModelThread(task, self.report_status) for task in TaskName}
        self._completion_options: ModelOptions | None = None
        self._translation_options: ModelOptions | None = None

    def show_error_message(self, message: str, kind: types.MessageType = types.MessageType.Error) -> None:
        """Show `message` in the editor with the severity `kind`. It must contain no document text."""
        logger.log(logging.ERROR if kind is types.MessageType.Error else logging.WARNING, "%s", message)
        self.window_show_message(types.ShowMessageParams(kind, f"seqassist: {message}"))

    def report_server_error(self, error: Exception, source: object) -> None:
        """Show an `error` that pygls caught, unless its `source` is a request, whose response already has it."""
        if source is not FeatureRequestError:
            self.show_error_message(format_error(error))

    def _has_experimental_capability(self, name: str) -> bool:
        capabilities = self.client_capabilities.experimental
        return isinstance(capabilities, dict) and bool(capabilities.get(name))

    def report_status(self, error: BaseException | None = None) -> None:
        """Show `error`, if any, and send the status of both models to a client that has the capability."""
        if error:
            self.show_error_message(format_error(error))
        if self.is_initialized and self._has_experimental_capability(STATUS_CAPABILITY):
            services = {"completion": self.completion_service, "hover": self.translation_service}
            statuses = {
                name: service.worker.status if service else ModelStatus.OFF for name, service in services.items()
            }
            self.protocol.notify(STATUS, statuses)

    def _report_refusals(self, refusals: list[SettingRefusal]) -> None:
        """Report the new `refusals` only, because clients resend all settings at each change."""
        for refusal in refusals:
            if refusal in self._refusals:
                continue
            if self._has_experimental_capability(REFUSED_SETTINGS_CAPABILITY):
                self.protocol.notify(SETTING_REFUSED, refusal._asdict())
            else:
                self.show_error_message(refusal.message)
        self._refusals = refusals

    def apply_settings(self, payload: Any) -> None:
        """Apply the valid settings of the client's `payload`, and load or free the models accordingly."""
        previous_settings = self.settings
        self.settings, refusals = parse_settings(payload, self.default_settings, previous_settings)
        self._report_refusals(refusals)
        must_reindex = self.settings.completion != previous_settings.completion
        if (options := self.settings.get_model_options(TaskName.completion)) != self._completion_options:
            self._replace_completion_service(options)
            must_reindex = True
        if (options := self.settings.get_model_options(TaskName.translation)) != self._translation_options:
            self._replace_translation_service(options)
        if must_reindex:
            for document in self.documents.values():
                self.index_document(document)
        self.rescan_workspace()
        self.report_status()

    def _replace_completion_service(self, options: ModelOptions | None) -> None:
        if self.completion_service:
            self.completion_service.stop()
        self.completion_service = None
        self._completion_options = options
        if options:
            load_completer = self.completer_loader.take_load_function(options)
            thread = self._model_threads[TaskName.completion]
            self.completion_service = CompletionService(load_completer, self._priority, thread)

    def _replace_translation_service(self, options: ModelOptions | None) -> None:
        if self.translation_service:
            self.translation_service.worker.stop()
        self._translation_options = options
        thread = self._model_threads[TaskName.translation]
        self.translation_service = TranslationService(options, self._priority, thread) if options else None

    def get_completion_service(self, document: Document) -> CompletionService | None:
        """Return the completion service, or None if `document` is an old revision or its language has it off."""
        if document.is_old_revision:  # It is read-only, and can hold text that was deleted on purpose.
            return None
        return self.completion_service if is_enabled(self.settings.completion, document.language) else None

    def get_translation_service(self, document: Document) -> TranslationService | None:
        """Return the translation service, or None if hover is off for the language of `document`."""
        return self.translation_service if is_enabled(self.settings.hover, document.language) else None

    def index_document(self, document: Document) -> None:
        """Add `document` to the workspace index, or remove it if completion is off for its language."""
        if service := self.get_completion_service(document):
            service.index_document(document)
        elif self.completion_service:
            self.completion_service.remove_document(document)

    def close_document(self, uri: str) -> None:
        """Discard the document `uri`, if it is open, and make its pending requests stale."""
        if document := self.documents.pop(uri, None):
            document.revision += 1
            if self.completion_service:
                self.completion_service.remove_document(document)
            self.rescan_workspace()

    def disable_document(self, uri: str, reason: str) -> None:
        """Close the document `uri` and show `reason`, because results for an unsynchronized text would be wrong."""
        self.close_document(uri)
        message = f"disabled in {convert_uri_to_path(uri) or uri} until it is reopened: {reason}"
        self.show_error_message(message, types.MessageType.Warning)

    def _get_roots(self) -> list[Path]:
        if not (self.completion_service and self.settings.workspace):
            return []
        uris = [directory.uri for directory in self.workspace.folders.values()]  # the keys are decoded once already
        return list(filter(None, map(convert_uri_to_path, uris)))

    def rescan_workspace(self) -> None:
        """Queue a scan of the workspace roots, and register or unregister the file watcher."""
        roots = self._get_roots()
        if self.completion_service:
            self.completion_service.indexer.request_scan(roots)
        # One watcher covers every root, and some clients list a whole tree in order to watch it.
        self._set_file_watching(bool(roots) and not any(map(contains_home, roots)))

    def _set_file_watching(self, is_watching: bool) -> None:
        workspace = self.client_capabilities.workspace
        capability = workspace and workspace.did_change_watched_files
        can_register = self.is_initialized and capability and capability.dynamic_registration
        if is_watching == self._is_watching_files or not can_register:
            return
        self._is_watching_files = is_watching
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        if is_watching:
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(WATCHED_FILES_GLOB)])
            registration = types.Registration(_WATCHER_ID, method, options)
            self.client_register_capability(types.RegistrationParams([registration]))
        else:
            self.client_unregister_capability(types.UnregistrationParams([types.Unregistration(_WATCHER_ID, method)]))
