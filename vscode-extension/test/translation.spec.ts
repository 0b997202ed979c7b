// Translate Selection, Copy Translation and Insert Translation.

import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { CAR_SENTENCE, Workbench } from "./workbench";

const DOG_SENTENCE = "The dog is sleeping in the garden.";
const INSERT_COMMAND = "seqassist: Insert Translation";

let workbench: Workbench;

async function expectCopyOffer(message: string, expectedText: string): Promise<void> {
  await workbench.clearClipboard();
  await workbench.clickNotificationButton(message, "Copy Translation");
  await expect.poll(() => workbench.readClipboard()).toContain(expectedText);
}

test.beforeAll(async ({ browser }) => {
  workbench = new Workbench();
  workbench.addToPath("git");
  execFileSync("git", ["init", "--quiet", workbench.workspaceDirectory]);
  await workbench.startWithServer(browser, { "git.enabled": true, "files.readonlyInclude": { "**/locked.md": true } });
});

test.afterEach(async ({}, testInfo) => {
  await workbench.saveFailureScreenshot(testInfo);
});

test.afterAll(() => workbench.stop());

test("the popup shows when the caret is off screen", async () => {
  await workbench.openNewFile("long.md", `${CAR_SENTENCE}\n\n`.repeat(40));
  await workbench.pressKeys("Control+Home", "Control+A");
  await workbench.runCommand("seqassist: Translate Selection");
  await expect(workbench.hover).toContainText("車");

  await workbench.pressKeys("Escape", "Control+End", "Control+A"); // Now the selection's start is off screen.
  await expect(workbench.hover).toBeHidden();
  await workbench.runCommand("seqassist: Translate Selection");
  await expect(workbench.hover).toContainText("車");
});

test("the popup does not cover a selected line", async () => {
  await workbench.openNewFile("line.md", `\n\n\n\n\n\n${CAR_SENTENCE}\n`);
  await workbench.pressKeys("ArrowUp", "Shift+ArrowDown");
  await workbench.runCommand("seqassist: Translate Selection");
  await expect(workbench.hover).toContainText("車");
  const popupBox = (await workbench.hover.boundingBox())!;
  const lineBox = (await workbench.editor.locator(".view-line", { hasText: "sister" }).boundingBox())!;
  expect(popupBox.y + popupBox.height).toBeLessThanOrEqual(lineBox.y + 1);
});

test("Copy translates the sentence at each caret once", async () => {
  await workbench.openNewFile("carets.md", `${CAR_SENTENCE}\n\n${DOG_SENTENCE}`);
  for (const word of ["sister", "yesterday"]) await workbench.addCaret(word);
  await workbench.runCommand("seqassist: Copy Translation");
  await expect.poll(() => workbench.readClipboard()).toMatch(/^[^\n]*車[^\n]*\n[^\n]*犬[^\n]*$/);
});

test("Insert from another input does not edit the editor's document", async () => {
  await workbench.openNewFile("focus.md", CAR_SENTENCE);
  for (const [shortcut, inputSelector] of [
    ["Control+Shift+G", ".scm-editor .monaco-editor"],
    ["Control+Shift+F", ".search-view textarea"],
  ] as const) {
    await workbench.pressKeys(shortcut);
    await workbench.click(workbench.page.locator(inputSelector).first());
    await workbench.typeText(DOG_SENTENCE);
    await workbench.runCommand(INSERT_COMMAND);
    await expect(workbench.getNotifications("with the focus there")).toBeVisible();
    expect(await workbench.getEditorText()).toBe(CAR_SENTENCE);
    if (inputSelector.startsWith(".scm")) {
      await workbench.typeText("!"); // The caret has not moved.
      await expect(workbench.page.locator(".scm-editor .view-lines")).toHaveText(`${DOG_SENTENCE}!`);
    }
    await workbench.clearNotifications();
  }
});

test("Insert closes the popup, and a second Insert adds no duplicate", async () => {
  await workbench.openNewFile("twice.md", `\n\n\n\n\n\n${CAR_SENTENCE}\n`);
  await workbench.pressKeys("ArrowUp", "Shift+ArrowDown");
  await workbench.runCommand("seqassist: Translate Selection");
  await workbench.click(workbench.hover.getByText("Insert"));
  await expect.poll(() => workbench.getEditorText()).toContain("車");
  await expect(workbench.hover).toBeHidden();
  const textAfterInsert = await workbench.getEditorText();
  await workbench.runCommand(INSERT_COMMAND);
  await expectCopyOffer("already there", "車");
  expect(await workbench.getEditorText()).toBe(textAfterInsert);
});

test("Insert writes at every caret", async () => {
  await workbench.openNewFile("both.py", `# ${CAR_SENTENCE}\nx = 1\n# ${DOG_SENTENCE}`);
  await workbench.addCaret("sister");
  await workbench.runCommand(INSERT_COMMAND);
  await expect.poll(() => workbench.getEditorText()).toMatch(/^# My sister.*車.*\nx = 1\n# The dog.*犬.*$/);
});

test("Insert refuses code, and offers to copy", async () => {
  const source = 'print("The file was not found.")';
  await workbench.openNewFile("code.py", source);
  await workbench.pressKeys("Control+A");
  await workbench.runCommand(INSERT_COMMAND);
  await expectCopyOffer("code or a string", "ファイル");
  expect(await workbench.getEditorText()).toBe(source);
});

test("Insert in a read-only document offers to copy", async () => {
  await workbench.openNewFile("locked.md", CAR_SENTENCE);
  await workbench.pressKeys("Control+A");
  await workbench.runCommand(INSERT_COMMAND);
  await expectCopyOffer("read-only", "車");
  expect(await workbench.getEditorText()).toBe(CAR_SENTENCE);
});

test("Insert does not edit a document that changed during the translation", async () => {
  await workbench.openNewFile("changed.md", CAR_SENTENCE);
  const serverPid = workbench.getCheckoutServerPid();
  process.kill(serverPid, "SIGSTOP"); // The request stays pending until SIGCONT, on a machine of any speed.
  try {
    await workbench.runCommand(INSERT_COMMAND);
    await expect(workbench.page.locator(".statusbar")).toContainText("Translating");
    await workbench.typeText("!");
    await expect(workbench.getNotifications("document changed")).toBeVisible();
    await workbench.clearNotifications();
  } finally {
    process.kill(serverPid, "SIGCONT");
  }

  // Translations run in order, so the stale response has arrived once a later one has.
  await workbench.clearClipboard();
  await workbench.runCommand("seqassist: Copy Translation");
  await expect.poll(() => workbench.readClipboard()).toContain("車");
  expect(await workbench.getEditorText()).toBe(`${CAR_SENTENCE}!`);
  await expect(workbench.getNotifications()).toHaveCount(0);
});
