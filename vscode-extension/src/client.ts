// The LSP client, configured for the seqassist server.

import { EventEmitter, LogLevel, type LogOutputChannel } from "vscode";
import {
  type InitializeParams,
  LanguageClient,
  type LanguageClientOptions,
  type Middleware,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { log } from "./notifications";
import { CONFIGURATION_SECTION } from "./settings";
import { getSpawnOptions, type Program } from "./subprocess";

// Output panes and the like must not enter the retrieval index. The server itself keeps `git` revisions out of it.
const DOCUMENT_SCHEMES = ["file", "git", "untitled", "vscode-notebook-cell", "vscode-scm", "vscode-vfs"];

// The library traces messages at log level Trace, and a workspace setting can make it write document text to disk.
const disabledTraceChannel: LogOutputChannel = Object.create(log, {
  logLevel: { value: LogLevel.Off },
  onDidChangeLogLevel: { value: new EventEmitter<LogLevel>().event },
});

export type HoverMiddleware = NonNullable<Middleware["provideHover"]>;

/** A language client that runs `seqassist serve` and declares the protocol extensions that it supports. */
export class SeqassistClient extends LanguageClient {
  /** Runs `program` in `workingDirectory` when started. `provideHover` intercepts hovers; `options` override defaults. */
  constructor(
    program: Program,
    workingDirectory: string,
    provideHover: HoverMiddleware,
    options: LanguageClientOptions,
  ) {
    const serverOptions = {
      command: program.command,
      args: [...program.args, "serve", "--stdio"],
      options: getSpawnOptions(workingDirectory),
    };
    super(CONFIGURATION_SECTION, "seqassist", serverOptions, {
      documentSelector: DOCUMENT_SCHEMES.map((scheme) => ({ scheme })),
      outputChannel: log,
      traceOutputChannel: disabledTraceChannel,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      markdown: { supportHtml: true },
      // The server's completion list is for editors without inline completions, and would duplicate the ghost text.
      middleware: { provideCompletionItem: () => null, provideHover },
      ...options,
    });
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { seqassistStatus: true, seqassistRefusedSettings: true };
  }

  /** Logs `message` without a notification. The library would show several per crash, and `ServerManager` shows one. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
