// The settings that are sent to the server, and the notification for a rejected one.

import { expect, test } from "@playwright/test";
import path from "node:path";
import { RETRY_TIMEOUT_MS, Workbench } from "./workbench";

const UNOPENED_FILE_TEXT = "This year we plan to acquire Zorblatt Industries in March.\n";
const WORKSPACE_SETTINGS_PATH = ".vscode/settings.json";
const SUGGESTION_TIMEOUT_MS = 15_000;
const NO_SUGGESTION_WAIT_MS = 3000;

let workbench: Workbench;
let documentCount = 0;

/**
 * Waits until suggestions use the text of an unopened file, or no longer do, according to `isEnabled`. Each attempt
 * opens a new document, so that no suggestion from before the settings change is reused.
 */
async function expectWorkspaceIndexing(isEnabled: boolean): Promise<void> {
  await expect(async () => {
    await workbench.openNewFile(`draft-${++documentCount}.md`, "");
    await workbench.typeUntilGhostText("For more informa", /^tion/); // Confirms that completions are running.
    await workbench.typeText("tion, we plan to acquire Zor");
    if (isEnabled) {
      await expect.poll(() => workbench.getGhostText(), { timeout: SUGGESTION_TIMEOUT_MS }).toContain("blatt");
    } else {
      await workbench.page.waitForTimeout(NO_SUGGESTION_WAIT_MS); // No event signals an empty response.
      expect(await workbench.getGhostText()).not.toContain("blatt");
    }
  }).toPass({ timeout: RETRY_TIMEOUT_MS });
}

test.beforeAll(async ({ browser }) => {
  workbench = new Workbench();
  workbench.writeFile("plans.md", UNOPENED_FILE_TEXT.repeat(3));
  workbench.writeFile(WORKSPACE_SETTINGS_PATH, JSON.stringify({ "seqassist.workspace": true }));
  await workbench.startWithServer(browser);
});

test.afterEach(({}, testInfo) => workbench.saveFailureScreenshot(testInfo));

test.afterAll(() => workbench.stop());

test("a repository can disable seqassist.workspace, but cannot re-enable it", async () => {
  await expectWorkspaceIndexing(true);
  workbench.setMachineSettings({ "seqassist.workspace": false });
  await expectWorkspaceIndexing(false);
  await workbench.runCommand("seqassist: Restart Server");
  await expectWorkspaceIndexing(false);

  workbench.setMachineSettings({ "seqassist.workspace": true });
  await expectWorkspaceIndexing(true);
  workbench.writeFile(WORKSPACE_SETTINGS_PATH, JSON.stringify({ "seqassist.workspace": false }));
  await expectWorkspaceIndexing(false);
});

test("an invalid setting is reported with a button that opens it, and the other settings apply", async () => {
  const invalidSettings = { "seqassist.models": [path.join(workbench.homeDirectory, "missing-model")] };
  workbench.setMachineSettings(invalidSettings);
  await expect(workbench.getNotifications("missing-model")).toContainText("seqassist.models");
  await workbench.clearNotifications();
  await workbench.runCommand("seqassist: Restart Server"); // An invalid initial setting is reported too.
  await workbench.clickNotificationButton("missing-model", "Open Settings");
  await expect(workbench.page.locator(".settings-editor .search-container .view-lines")).toHaveText("seqassist.models");

  workbench.setMachineSettings({ ...invalidSettings, "seqassist.completion": false, "seqassist.hover": false });
  await expect(workbench.statusItem).toContainText("seqassist: off");
  workbench.setMachineSettings(invalidSettings);
  await workbench.waitUntilReady();
});

test("the status item shows the server's state, not the setting", async () => {
  workbench.setMachineSettings({ "seqassist.hover": "yes" }); // The server rejects it, and disables the feature.
  await expect(workbench.statusItem).toHaveAttribute("aria-label", /Completions: ready\sHover translation: off/);
});
