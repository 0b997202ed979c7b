// The old side of a Git diff.

import { expect, type Locator, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { CAR_SENTENCE, RETRY_TIMEOUT_MS, Workbench } from "./workbench";

const PADDING = "\n".repeat(8); // Space for the hover.

let workbench: Workbench;
let oldEditor: Locator;

function runGit(...args: string[]): void {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  execFileSync("git", [...identity, ...args], { cwd: workbench.workspaceDirectory });
}

test.beforeAll(async ({ browser }) => {
  workbench = new Workbench();
  workbench.addToPath("git");
  workbench.writeFile("notes.md", `${PADDING}${CAR_SENTENCE}\n`);
  runGit("init", "--quiet");
  runGit("add", "notes.md");
  runGit("commit", "--quiet", "--message", "Add notes");
  await workbench.startWithServer(browser, {
    "git.enabled": true,
    "diffEditor.useInlineViewWhenSpaceIsLimited": false,
  });
  await workbench.openNewFile("notes.md", `${PADDING}42\n`);
  oldEditor = workbench.page.locator(".editor.original .monaco-editor");
  await expect(async () => {
    await workbench.runCommand("Git: Open Changes"); // Without effect until Git has seen the change.
    await expect(oldEditor).toContainText("sister", { timeout: 10_000 });
  }).toPass({ timeout: RETRY_TIMEOUT_MS });
});

test.afterEach(({}, testInfo) => workbench.saveFailureScreenshot(testInfo));

test.afterAll(() => workbench.stop());

test("the old side of a diff has a hover with both highlights", async () => {
  await workbench.openHover("car", oldEditor);
  expect(await workbench.getHighlightedText(workbench.hover)).toBe("車");
  await expect.poll(() => workbench.getHighlightedText(oldEditor.locator(".view-lines"))).toContain("car");
});

test("the old side of a diff has Translate Selection", async () => {
  await workbench.moveMouseToWord("sister", oldEditor);
  await workbench.page.mouse.down();
  await workbench.page.mouse.up();
  await workbench.runCommand("seqassist: Translate Selection");
  await expect(workbench.hover).toContainText(/車.*Copy/s);
});
