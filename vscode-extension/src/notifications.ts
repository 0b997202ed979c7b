// The log channel and error notifications.

import { CancellationError, commands, l10n, window } from "vscode";

export const log = window.createOutputChannel("seqassist", { log: true });

/** Logs the message of a non-fatal `error` as a warning. */
export function logWarning(error: Error): void {
  log.warn(error.message);
}

/** Disables links in `text`. Notifications render `[label](command:...)` as a link, and can quote file names. */
export function escapeLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Maps the label of each notification button to the command that it executes, with the command's arguments. */
export type NotificationActions = Record<string, [command: string, ...args: unknown[]]>;

/** An error with a localized message, and with `actions` to show as buttons. */
export class UserFacingError extends Error {
  constructor(
    message: string,
    readonly actions: NotificationActions = {},
  ) {
    super(message);
  }
}

/** Shows `error` as a notification, unless it is a cancellation. */
export function showError(error: unknown): void {
  if (error instanceof CancellationError) return;
  const message = error instanceof Error ? error.message : String(error);
  const actions: NotificationActions = error instanceof UserFacingError ? error.actions : {};
  void window.showErrorMessage(escapeLinks(`seqassist: ${message}`), ...Object.keys(actions)).then((label) => {
    const action = label && actions[label];
    if (action) void commands.executeCommand(...action);
  });
}

/** Returns a button that opens the log channel. */
export function createShowLogAction(): NotificationActions {
  return { [l10n.t("Show Log")]: ["seqassist.showLog"] };
}

/** Returns a button that opens `seqassist.<settingName>` in the settings editor. */
export function createOpenSettingAction(settingName: string): NotificationActions {
  return { [l10n.t("Open Settings")]: ["workbench.action.openSettings", `seqassist.${settingName}`] };
}
