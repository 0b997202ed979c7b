// Train on This Workspace. The test downloads PyTorch, so it runs only with `npm run test:torch`.

import { expect, test } from "@playwright/test";
import fs from "node:fs";
import path from "node:path";
import { INSTALL_TIMEOUT_MS, findSystemPython, Workbench } from "./workbench";

const NOUNS = ["lantern", "kettle", "ladder", "basket", "compass", "blanket", "whistle"];

let workbench: Workbench;

test.beforeAll(async ({ browser }) => {
  workbench = new Workbench();
  for (let day = 0; day < 40; day++) {
    const lines = NOUNS.map(
      (noun, shelf) => `On day ${day} the quillmaster of Zarnovia put a ${noun} on shelf ${shelf}.\n`,
    );
    workbench.writeFile(`day-${day}.md`, lines.join("").repeat(3));
  }
  workbench.addToPath("python3", findSystemPython());
  await workbench.start(browser);
});

test.afterEach(({}, testInfo) => workbench.saveFailureScreenshot(testInfo));

test.afterAll(() => workbench.stop());

test("training from the palette installs torch and activates the new model", { tag: "@torch" }, async () => {
  test.slow();
  workbench.setMachineSettings({ "seqassist.threads": 1 });
  await workbench.clickNotificationButton("needs its server", "Install");
  await workbench.waitUntilReady(INSTALL_TIMEOUT_MS);
  await workbench.runCommand("seqassist: Train on This Workspace");
  await workbench.clickNotificationButton("Training needs PyTorch", "Install");
  await expect(workbench.page.locator(".quick-input-title")).toHaveText("Minutes of training", {
    timeout: INSTALL_TIMEOUT_MS,
  });
  await workbench.page.locator(".quick-input-box input").fill("0.3");
  await workbench.pressKeys("Enter");
  await expect(workbench.getNotifications("Training seqassist")).toBeVisible();
  await expect(workbench.getNotifications(/your model|failed|did not improve/)).toContainText("your model", {
    timeout: INSTALL_TIMEOUT_MS,
  });

  const [modelDirectory] = JSON.parse(fs.readFileSync(workbench.machineSettingsPath, "utf8"))["seqassist.models"];
  expect(fs.readdirSync(modelDirectory)).not.toContain("training");

  await workbench.openNewFile("new.md", "");
  await workbench.typeUntilGhostText("For more informa", /^tion/);

  // A run this short changes no suggestion, but corrupting the model shows that the server loads it.
  await workbench.clearNotifications(); // The success message contains the path too.
  fs.rmSync(path.join(modelDirectory, "tokenizer.model"));
  await workbench.runCommand("seqassist: Restart Server");
  await expect(workbench.getNotifications(modelDirectory)).toBeVisible();
  await expect(workbench.statusItem).toContainText("failed");
});
