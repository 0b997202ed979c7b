// The status bar item, and the menu that it opens.

import { commands, type ExtensionContext, l10n, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";
import type { Feature, FeatureState } from "./protocol";
import type { ServerManager, ServerState } from "./server";
import { isEnabledForAnyLanguage, isFeatureEnabled } from "./settings";

type DisplayState = FeatureState | "missing" | "installing";

/** An entry of `contributes.commands`. VS Code replaces a localized title with an object. */
interface CommandContribution {
  command: string;
  title: string | { value: string };
}

/** The order is the priority: the item shows the first state that either feature is in. */
const APPEARANCE_BY_STATE: Record<DisplayState, { icon: string; label: string }> = {
  missing: { icon: "cloud-download", label: l10n.t("not installed") },
  installing: { icon: "loading~spin", label: l10n.t("installing") },
  failed: { icon: "error", label: l10n.t("failed") },
  loading: { icon: "loading~spin", label: l10n.t("loading") },
  ready: { icon: "check", label: l10n.t("ready") },
  off: { icon: "circle-slash", label: l10n.t("off") },
};
const STATES_BY_PRIORITY = Object.keys(APPEARANCE_BY_STATE) as DisplayState[];

const CLICK_COMMAND_BY_STATE: Partial<Record<DisplayState, string>> = {
  missing: "seqassist.restart",
  installing: "seqassist.showLog",
};

function getDisplayState(feature: Feature, serverState: ServerState): DisplayState {
  if (typeof serverState === "string") return serverState;
  // The server reports one state for all languages, so a language override is applied here.
  return isEnabledForAnyLanguage(feature) && !isFeatureEnabled(feature) ? "off" : serverState[feature];
}

/** Creates a status bar item that shows the state of `server`, and that is disposed with `context`. */
export function createStatusBarItem(context: ExtensionContext, server: ServerManager): void {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  let serverState: ServerState = "loading";

  function updateItem(): void {
    const completionState = getDisplayState("completion", serverState);
    const hoverState = getDisplayState("hover", serverState);
    const overallState = STATES_BY_PRIORITY.find((state) => state === completionState || state === hoverState) ?? "off";
    const { icon, label } = APPEARANCE_BY_STATE[overallState];
    item.text = overallState === "ready" ? `$(${icon}) seqassist` : `$(${icon}) seqassist: ${label}`;
    item.tooltip = l10n.t(
      "Completions: {0}\nHover translation: {1}",
      APPEARANCE_BY_STATE[completionState].label,
      APPEARANCE_BY_STATE[hoverState].label,
    );
    item.backgroundColor = overallState === "failed" ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    item.command = CLICK_COMMAND_BY_STATE[overallState] ?? "seqassist.showMenu";
  }

  item.name = "seqassist";
  updateItem();
  item.show();
  context.subscriptions.push(
    item,
    server.onDidChangeState((newState) => {
      serverState = newState;
      updateItem();
    }),
    window.onDidChangeActiveTextEditor(updateItem),
    workspace.onDidOpenTextDocument(updateItem), // This also fires when a document's language changes.
    workspace.onDidChangeConfiguration(updateItem),
  );
}

/** Shows the commands in the manifest of `extension`, whose titles are localized, and executes the selected one. */
export async function showCommandMenu({ extension }: ExtensionContext): Promise<void> {
  const contributions: CommandContribution[] = extension.packageJSON.contributes.commands;
  // The click moved the focus, so the previously focused document is unknown, and no document may be edited.
  const menuCommands = contributions.filter(({ command }) => command !== "seqassist.insertTranslation");
  const selectedItem = await window.showQuickPick(
    [
      ...menuCommands.map(({ command, title }) => ({
        label: typeof title === "string" ? title : title.value,
        command,
        args: [],
      })),
      { label: l10n.t("Open Settings"), command: "workbench.action.openSettings", args: [`@ext:${extension.id}`] },
    ],
    { title: "seqassist" },
  );
  await commands.executeCommand("workbench.action.focusActiveEditorGroup"); // The click moved the focus.
  if (selectedItem) await commands.executeCommand(selectedItem.command, ...selectedItem.args);
}
