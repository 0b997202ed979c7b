// Reads and updates the extension's settings.

import { ConfigurationTarget, window, workspace, type WorkspaceConfiguration } from "vscode";
import type { Feature } from "./protocol";

export const CONFIGURATION_SECTION = "seqassist";

/** Returns the `seqassist` settings, with the overrides for `languageId` if it is given. */
export function getConfiguration(languageId?: string): WorkspaceConfiguration {
  return workspace.getConfiguration(CONFIGURATION_SECTION, languageId ? { languageId } : undefined);
}

/** Returns whether `feature` is enabled for `languageId`, which defaults to the active editor's language. */
export function isFeatureEnabled(feature: Feature, languageId = window.activeTextEditor?.document.languageId): boolean {
  return getConfiguration(languageId).get(feature, true);
}

/** Returns the value of `feature` for each language that has an override, and its default under the key `*`. */
function getValuesByLanguage(feature: Feature): Record<string, unknown> {
  const languageIds = getConfiguration().inspect(feature)?.languageIds ?? [];
  const overrides = languageIds.map((languageId) => [languageId, isFeatureEnabled(feature, languageId)]);
  return { "*": getConfiguration().get(feature), ...Object.fromEntries(overrides) };
}

/** Returns whether `feature` is enabled by default or by any language override. */
export function isEnabledForAnyLanguage(feature: Feature): boolean {
  return Object.values(getValuesByLanguage(feature)).includes(true);
}

/** A repository's settings override the user's in VS Code. They may disable `workspace`, but must not re-enable it. */
function getWorkspaceSetting(): unknown {
  const userValue = getConfiguration().inspect("workspace")?.globalValue ?? true;
  return userValue === true ? getConfiguration().get("workspace") : userValue;
}

/**
 * Returns the settings to send to the server, with `device` forced to "cpu" unless `canUseCuda`. The keys are exactly
 * the server's, because it resets an omitted setting to its initial value, and reports an unknown one.
 */
export function getServerSettings(canUseCuda: boolean): object {
  const configuration = getConfiguration();
  return {
    completion: getValuesByLanguage("completion"),
    hover: getValuesByLanguage("hover"),
    eagerness: configuration.get("eagerness"),
    workspace: getWorkspaceSetting(),
    models: configuration.get("models"),
    device: canUseCuda ? configuration.get("device") : "cpu",
    threads: configuration.get("threads"),
  };
}

/** Inverts `feature` in the scope that is effective for the active editor. An override would shadow any other scope. */
export async function toggleFeature(feature: Feature): Promise<void> {
  const configuration = getConfiguration(window.activeTextEditor?.document.languageId);
  const values = configuration.inspect(feature);
  const hasLanguageOverride = (values?.workspaceLanguageValue ?? values?.globalLanguageValue) !== undefined;
  const workspaceValue = hasLanguageOverride ? values?.workspaceLanguageValue : values?.workspaceValue;
  const target = workspaceValue === undefined ? ConfigurationTarget.Global : ConfigurationTarget.Workspace;
  await configuration.update(feature, !isFeatureEnabled(feature), target, hasLanguageOverride);
}
