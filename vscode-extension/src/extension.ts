// The extension's entry point.

import { commands, type ExtensionContext, workspace } from "vscode";
import { AlignmentPanel } from "./alignmentPanel";
import type { HoverMiddleware } from "./client";
import { AlignedWordHighlighter } from "./highlight";
import { insertTranslation } from "./insertion";
import { log, showError } from "./notifications";
import { TranslationPopup } from "./popup";
import { PythonEnvironment } from "./pythonEnvironment";
import { ServerManager } from "./server";
import { toggleFeature } from "./settings";
import { createStatusBarItem, showCommandMenu } from "./statusBar";
import { trainOnWorkspace } from "./training";
import { copyTranslation, translateSelection } from "./translation";

let server: ServerManager;

/** Registers the commands and the status bar item in `context`, and starts the server. */
export function activate(context: ExtensionContext): void {
  const highlighter = new AlignedWordHighlighter();
  const popup = new TranslationPopup();
  const panel = new AlignmentPanel(context.extensionUri);

  const provideHover: HoverMiddleware = async (document, position, token, requestHover) => {
    highlighter.clear();
    const popupHover = popup.takePendingHover(document, position);
    if (popupHover) return popupHover;
    const hover = await requestHover(document, position, token);
    if (hover) await highlighter.highlightWords(await server.getStartedClient(), document, position, token);
    return hover;
  };
  server = new ServerManager(new PythonEnvironment(context), provideHover);

  const commandHandlers: Record<string, () => Promise<void>> = {
    translate: async () => popup.show(await translateSelection(server)),
    copyTranslation: () => copyTranslation(server),
    insertTranslation: () => insertTranslation(server),
    showAlignment: async () => panel.show((await translateSelection(server)).sentences),
    toggleCompletion: () => toggleFeature("completion"),
    toggleHover: () => toggleFeature("hover"),
    train: () => trainOnWorkspace(server),
    restart: () => server.restart(),
    reinstall: () => server.reinstall(),
    showLog: async () => log.show(),
    showMenu: () => showCommandMenu(context),
  };
  for (const [name, handler] of Object.entries(commandHandlers)) {
    context.subscriptions.push(commands.registerCommand(`seqassist.${name}`, () => handler().catch(showError)));
  }
  context.subscriptions.push(
    highlighter,
    workspace.onDidChangeConfiguration((event) => server.handleConfigurationChange(event).catch(showError)),
  );
  createStatusBarItem(context, server);
  server.restart().catch(showError);
}

/** Stops the server. */
export function deactivate(): Promise<void> {
  return server.stop();
}
