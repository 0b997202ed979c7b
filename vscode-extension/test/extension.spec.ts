// End-to-end tests of installation, the main features and updates. They share one workbench and run in order.

import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import {
  CAR_SENTENCE,
  STATUS_ITEM_SELECTOR,
  INSTALL_TIMEOUT_MS,
  NEWER_PYTHON_VERSION,
  OLDER_PYTHON_VERSION,
  PYTHON_VERSION,
  findSystemPython,
  Workbench,
} from "./workbench";

const INSTALL_PROMPT_PATTERN = /needs its server.*\d+ MB/;
const MISSING_PYTHON_MESSAGE = `needs Python ${PYTHON_VERSION}, the latest that ONNX Runtime supports`;
const REPEATED_LINES = "For more information about the blue lantern festival, ask at the desk.\n".repeat(4);
const MAX_RESTART_COUNT = 3;

let workbench: Workbench;
let decoyLogPath: string;

function getPrivatePythonVersion(): string {
  const args = ["-c", "import sysconfig; print(sysconfig.get_python_version())"];
  return execFileSync(path.join(workbench.storageDirectory, "python/bin/python"), args, { encoding: "utf8" }).trim();
}

/** Simulates an extension update: creates an earlier release's environment, and restarts the server. */
async function updateFromOlderPython({ hasTorch }: { hasTorch: boolean }): Promise<void> {
  const environmentDirectory = path.join(workbench.storageDirectory, "python");
  execFileSync(findSystemPython(OLDER_PYTHON_VERSION), [
    "-m",
    "venv",
    "--clear",
    "--without-pip",
    environmentDirectory,
  ]);
  workbench.writeFile(path.join(environmentDirectory, "receipt.json"), JSON.stringify({ wheel: "older", hasTorch }));
  await workbench.runCommand("seqassist: Restart Server");
}

async function expectEnvironmentRecreated(): Promise<void> {
  await workbench.waitUntilReady(INSTALL_TIMEOUT_MS);
  expect(getPrivatePythonVersion()).toBe(PYTHON_VERSION);
  expect(fs.globSync("python*/lib/python*", { cwd: workbench.storageDirectory })).toEqual([
    `python/lib/python${PYTHON_VERSION}`,
  ]);
}

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  workbench = new Workbench();
  // Decoys for each way in which a workspace could get its own code executed. Each one logs that it ran.
  decoyLogPath = path.join(workbench.homeDirectory, "decoy.log");
  for (const directory of [".", ".venv/bin"]) {
    for (const name of ["seqassist", "python3", "uv"]) {
      workbench.writeFile(`${directory}/${name}`, `#!/bin/sh\necho "$0" >> ${decoyLogPath}\n`, 0o755);
    }
  }
  for (const name of ["pip", "venv", "sitecustomize"])
    workbench.writeFile(`${name}.py`, `open("${decoyLogPath}", "a").write("${name}")`);
  workbench.writeFile("uv.toml", "not TOML");
  workbench.writeFile(
    ".vscode/settings.json",
    JSON.stringify({ "seqassist.serverPath": path.join(workbench.workspaceDirectory, "seqassist") }),
  );
  const PATH = [path.join(workbench.workspaceDirectory, ".venv/bin"), workbench.binDirectory, "."].join(path.delimiter);
  await workbench.start(browser, { PATH, PYTHONPATH: workbench.workspaceDirectory });
});

test.afterEach(async ({}, testInfo) => {
  await workbench.saveFailureScreenshot(testInfo);
  expect(fs.existsSync(decoyLogPath) && fs.readFileSync(decoyLogPath, "utf8")).toBe(false);
});

test.afterAll(() => workbench.stop());

test("installation without Python reports the required version", async () => {
  await expect(workbench.statusItem).toContainText("not installed");
  await workbench.clickNotificationButton(INSTALL_PROMPT_PATTERN, "Install");
  await expect(workbench.getNotifications(MISSING_PYTHON_MESSAGE)).toBeVisible();
});

test("installation with only other Python versions reports the required version", async () => {
  workbench.addToPath("python", findSystemPython(OLDER_PYTHON_VERSION));
  workbench.addToPath("python3", findSystemPython(NEWER_PYTHON_VERSION));
  await workbench.clearNotifications();
  await workbench.click(workbench.statusItem);
  await workbench.clickNotificationButton(INSTALL_PROMPT_PATTERN, "Install");
  await expect(workbench.getNotifications(MISSING_PYTHON_MESSAGE)).toBeVisible();
});

test("installation with venv and pip starts the server in every window", async () => {
  workbench.addToPath(`python${PYTHON_VERSION}`, findSystemPython());
  await workbench.clearNotifications();
  const secondWindow = await workbench.page.context().newPage();
  await secondWindow.goto(workbench.page.url());
  const secondStatus = secondWindow.locator(STATUS_ITEM_SELECTOR);
  const secondPrompt = secondWindow.locator(".notification-toast", { hasText: INSTALL_PROMPT_PATTERN });
  await expect(secondPrompt).toBeVisible();
  await workbench.page.bringToFront();

  await workbench.click(workbench.statusItem);
  await workbench.clickNotificationButton(INSTALL_PROMPT_PATTERN, "Install");
  await expect(workbench.getNotifications("Installing seqassist")).toBeVisible();
  await expect(workbench.statusItem).toContainText("installing");
  await expect(secondStatus).toContainText("installing");
  await workbench.click(workbench.statusItem); // Shows the log, and starts no second installation.
  await expect(workbench.page.locator(".output-view")).toBeVisible();
  await workbench.waitUntilReady(INSTALL_TIMEOUT_MS);
  await expect(secondStatus).toHaveText("seqassist");
  await expect(workbench.getNotifications()).toHaveCount(0);
  await secondWindow.close();
  await expect.poll(() => workbench.getServerProcesses().size).toBe(1);
  await workbench.runCommand("View: Toggle Panel Visibility");
  expect(getPrivatePythonVersion()).toBe(PYTHON_VERSION);
});

test("Tab accepts ghost text", async () => {
  await workbench.openNewFile("tab.md", "");
  await workbench.typeUntilGhostText("For more informa", /^tion/);
  const ghostText = await workbench.getGhostText();
  await workbench.pressKeys("Tab");
  await expect.poll(() => workbench.getEditorText()).toBe(`For more informa${ghostText}`);
});

test("Ctrl+Right accepts one word of ghost text", async () => {
  await workbench.openNewFile("word.md", REPEATED_LINES);
  await workbench.typeUntilGhostText("For more informa", /^tion about/);
  await workbench.pressKeys("Control+ArrowRight");
  await expect.poll(() => workbench.getEditorText()).toBe(`${REPEATED_LINES}For more information`);
  await expect.poll(() => workbench.getGhostText()).toMatch(/^ about/);
});

test("ghost text extends the completion list's selected item, and the list does not duplicate it", async () => {
  const completionItems = workbench.page.locator(".suggest-widget.visible .label-name");
  await workbench.openNewFile("list.txt", `${REPEATED_LINES}For more inform`);
  await workbench.pressKeys("Control+Space");
  await expect(completionItems).toHaveText(["information"]);
  await workbench.typeText("a");
  await expect.poll(() => workbench.getGhostText()).toMatch(/^tion about/);
  await expect(completionItems).toHaveText(["information"]);
  await workbench.pressKeys("Tab");
  await expect.poll(() => workbench.getEditorText()).toContain(`${REPEATED_LINES}For more information`);
  expect(await workbench.getEditorText()).not.toContain("tiontion");
});

test("ghost text waits for an IME to commit, and then continues the committed text", async () => {
  const line = "設定ファイルが見つからない場合は、既定の値が使われます。\n";
  await workbench.openNewFile("ime.md", `${line.repeat(4)}設定ファイルが`);
  const devTools = await workbench.page.context().newCDPSession(workbench.page);
  for (const text of ["m", "み", "みつ", "みつから", "見つから"]) {
    await devTools.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await expect.poll(() => workbench.getEditorText()).toBe(`${line.repeat(4)}設定ファイルが${text}`);
  }
  await devTools.send("Input.insertText", { text: "見つから" });
  await expect.poll(() => workbench.getGhostText()).toMatch(/^ない/);
  const ghostText = await workbench.getGhostText();
  await workbench.pressKeys("Tab");
  await expect.poll(() => workbench.getEditorText()).toBe(`${line.repeat(4)}設定ファイルが見つから${ghostText}`);
});

test("an untitled document gets ghost text", async () => {
  await workbench.runCommand("File: New Untitled Text File");
  await expect(workbench.page.locator(".tab.active")).toContainText("Untitled");
  await workbench.typeUntilGhostText("For more informa", /^tion/);
  await workbench.pressKeys("Escape");
});

test("the highlight follows the mouse, in the hover and in the editor", async () => {
  await workbench.openNewFile("hover.md", `\n\n\n\n\n🙂 ${CAR_SENTENCE}\n`);
  await workbench.openHover("car");
  await expect.poll(() => workbench.getHighlightedText(workbench.hover)).toContain("車");
  await expect.poll(() => workbench.getDecoratedText()).toContain("car");
  await workbench.moveMouseToWord("sister");
  await expect.poll(() => workbench.getHighlightedText(workbench.hover)).toMatch(/^[^車]*[妹姉][^車]*$/);
  await expect.poll(() => workbench.getDecoratedText()).toMatch(/^(?!.*car).*sister/);
  await workbench.pressKeys("ArrowUp");
  await expect.poll(() => workbench.getDecoratedText()).toBe("");
});

test("the panel highlights aligned words in both directions, and renders markup as text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  await workbench.openNewFile(
    "panel.md",
    `My 𠮷 sister bought a big car yesterday.\n\nDo not write \`${markup}\` in the page.\n`,
  );
  await workbench.pressKeys("Control+A");
  await workbench.runCommand("seqassist: Show Alignment");
  const panel = workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const english = panel.locator("p[lang=en]");
  const japanese = panel.locator("p[lang=ja]");
  await english.getByText("car", { exact: true }).hover();
  await expect.poll(() => workbench.getHighlightedText(japanese)).toContain("車");
  await expect(panel.locator("td.highlighted").first()).toBeVisible();
  await japanese.getByText(/[妹姉]/).hover();
  await expect.poll(() => workbench.getHighlightedText(english)).toMatch(/^(?!.*car).*sister/);
  await expect(english.last()).toContainText(markup);
  await expect(panel.locator("img")).toHaveCount(0);
  await workbench.runCommand("View: Close Editors in Other Groups");
});

test("the selection is translated, copied and inserted", async () => {
  const link = "[x](command:seqassist.showLog)";
  await workbench.openNewFile("translate.py", `\n\n\n\n\n# ${CAR_SENTENCE}\n# Never type \`${link}\` here.\nx = 1\n`);
  await workbench.runCommand("seqassist: Translate Selection");
  await expect(workbench.getNotifications("no English prose")).toBeVisible();
  await workbench.clearNotifications();

  await workbench.pressKeys("Control+A");
  await workbench.runCommand("seqassist: Translate Selection");
  await expect(workbench.hover).toContainText("車");
  await expect(workbench.hover).toContainText(link);
  await expect(workbench.hover.locator("a")).toHaveText(["Copy", "Insert"]);
  await workbench.click(workbench.hover.getByText("Copy"));
  await expect.poll(() => workbench.readClipboard()).toContain("車");

  await workbench.runCommand("seqassist: Insert Translation");
  await expect
    .poll(() => workbench.getEditorText())
    .toMatch(/^\n+# My sister .* yesterday\. .*車.*\n# Never .* here\. .+\nx = 1\n$/);
});

test("features toggle globally and per language without a server restart", async () => {
  const initialProcesses = workbench.getServerProcesses();
  await workbench.openNewFile("switch.md", "");
  await workbench.click(workbench.statusItem);
  await workbench.selectQuickPickItem("Toggle Completions");
  await expect(workbench.statusItem).toHaveAttribute("aria-label", /Completions: off/);
  await workbench.runCommand("seqassist: Toggle Hover Translation");
  await expect(workbench.statusItem).toContainText("seqassist: off");
  await workbench.typeText(CAR_SENTENCE);
  await workbench.runCommand("seqassist: Translate Selection");
  await expect(workbench.getNotifications("seqassist.hover")).toBeVisible(); // The server's error names the setting.
  await workbench.clearNotifications();

  workbench.setMachineSettings({ "[markdown]": { "seqassist.completion": true } });
  await workbench.waitUntilReady();
  await workbench.typeUntilGhostText(" For more informa", /^tion/);
  await workbench.openNewFile("switch.txt", "");
  await expect(workbench.statusItem).toContainText("seqassist: off");

  await workbench.runCommand("seqassist: Toggle Completions");
  await workbench.runCommand("seqassist: Toggle Hover Translation");
  await expect(workbench.statusItem).toHaveAttribute("aria-label", /Completions: ready\sHover translation: ready/);
  expect(workbench.getServerProcesses()).toEqual(initialProcesses);
});

test("an invalid model directory is reported with its path", async () => {
  const modelDirectory = path.join(workbench.homeDirectory, "missing-model");
  workbench.setMachineSettings({ "seqassist.models": [modelDirectory] });
  await expect(workbench.getNotifications(modelDirectory)).toBeVisible();
  await workbench.clearNotifications();
});

test("CUDA and training ask before they download torch", async () => {
  workbench.setMachineSettings({ "seqassist.device": "cuda" });
  await workbench.clickNotificationButton(/CUDA needs PyTorch.*\d GB/, "Not Now");
  await workbench.waitUntilReady();
  workbench.setMachineSettings({});
  await workbench.runCommand("seqassist: Train on This Workspace");
  await workbench.clickNotificationButton(/Training needs PyTorch.*\d GB/, "Not Now");
});

test("a crashed server restarts three times, and then reports the failure", async () => {
  for (let crashIndex = 0; crashIndex <= MAX_RESTART_COUNT; crashIndex++) {
    await workbench.waitUntilReady();
    const [serverPid = NaN] = workbench.getServerProcesses().keys();
    process.kill(serverPid, "SIGKILL");
    await expect.poll(() => workbench.getServerProcesses().has(serverPid)).toBe(false);
    if (crashIndex < MAX_RESTART_COUNT) await expect.poll(() => workbench.getServerProcesses().size).toBe(1);
  }
  await expect(workbench.statusItem).toContainText("failed");
  await expect(workbench.getNotifications()).toHaveCount(1);
  await workbench.clickNotificationButton("crashed repeatedly", "Restart");
  await workbench.waitUntilReady();
});

test("a new version of the extension replaces the server", async () => {
  workbench.writeFile(
    path.join(workbench.storageDirectory, "python/receipt.json"),
    JSON.stringify({ wheel: "older", hasTorch: false }),
  );
  const [assetsDirectory = ""] = fs.globSync("**/seqassist/assets", { cwd: workbench.storageDirectory });
  fs.rmSync(path.join(workbench.storageDirectory, assetsDirectory, "completion/config.json"));
  await workbench.runCommand("seqassist: Restart Server");
  await workbench.clickNotificationButton("has a new server", "Install");
  await workbench.waitUntilReady(INSTALL_TIMEOUT_MS);
});

test("an environment with an older Python is replaced", async () => {
  await updateFromOlderPython({ hasTorch: false });
  await workbench.clickNotificationButton(/Install the server again.*\d+ MB/, "Install");
  await expectEnvironmentRecreated();
});

test("a configured server, and then one on the PATH, is used", async () => {
  const serverPath = path.join(workbench.storageDirectory, "python/bin/seqassist");
  workbench.setMachineSettings({ "seqassist.serverPath": "seqassist" });
  await expect(workbench.getNotifications("must be the absolute path")).toBeVisible();
  await workbench.clearNotifications();

  workbench.writeFile(path.join(workbench.homeDirectory, "broken"), "#!/bin/sh\nexit 1\n", 0o755);
  workbench.setMachineSettings({ "seqassist.serverPath": "~/broken" });
  await expect(workbench.getNotifications()).toHaveText([/crashed repeatedly/]);
  await workbench.clearNotifications();

  workbench.setMachineSettings({ "seqassist.serverPath": serverPath });
  await expect.poll(() => [...workbench.getServerProcesses().values()]).toEqual([expect.stringContaining(serverPath)]);
  await workbench.waitUntilReady();

  fs.rmSync(path.join(workbench.storageDirectory, "python/receipt.json"));
  workbench.addToPath("seqassist", serverPath);
  workbench.setMachineSettings({});
  await expect
    .poll(() => [...workbench.getServerProcesses().values()])
    .toEqual([expect.stringContaining(`${workbench.binDirectory}/seqassist`)]);
  await workbench.waitUntilReady();
});

test("training with an external server that has no PyTorch offers to install it", async () => {
  await workbench.runCommand("seqassist: Train on This Workspace");
  await expect(workbench.page.locator(".quick-input-title")).toHaveText("Minutes of training");
  await workbench.pressKeys("Enter");
  await workbench.clickNotificationButton("Training needs PyTorch", "Not Now");
});

test("installation with uv starts the server", async () => {
  workbench.removeFromPath("seqassist");
  workbench.addToPath("uv");
  await workbench.runCommand("seqassist: Restart Server");
  await workbench.clickNotificationButton(INSTALL_PROMPT_PATTERN, "Install");
  await workbench.waitUntilReady(INSTALL_TIMEOUT_MS);
  expect(fs.readFileSync(path.join(workbench.storageDirectory, "python/pyvenv.cfg"), "utf8")).toContain("uv =");
  expect(getPrivatePythonVersion()).toBe(PYTHON_VERSION);
});

test("an older environment is restored when uv cannot find the required Python", async () => {
  workbench.removeFromPath(`python${PYTHON_VERSION}`);
  await updateFromOlderPython({ hasTorch: true });
  await workbench.clickNotificationButton(/Install the server again.*\d GB/, "Install");
  await expect(workbench.getNotifications("installation failed")).toContainText(`Python ${PYTHON_VERSION}`);
  expect(getPrivatePythonVersion()).toBe(OLDER_PYTHON_VERSION);
  const manifest = fs.readFileSync(path.join(workbench.storageDirectory, "python/receipt.json"), "utf8");
  expect(JSON.parse(manifest)).toEqual({ wheel: "older", hasTorch: true });
  await workbench.clearNotifications();
});

test("uv replaces an environment with an older Python", async () => {
  workbench.addToPath(`python${PYTHON_VERSION}`, findSystemPython());
  await updateFromOlderPython({ hasTorch: false });
  await workbench.clickNotificationButton("Install the server again", "Install");
  await expectEnvironmentRecreated();
});

test("the log contains no document text, even with tracing enabled", async () => {
  workbench.writeFile(".vscode/settings.json", JSON.stringify({ "seqassist.trace.server": "verbose" }));
  await workbench.runCommand("Developer: Set Log Level...");
  await workbench.selectQuickPickItem("Trace");
  await workbench.openNewFile("trace.md", `\n\n\n${CAR_SENTENCE}\n`);
  await workbench.openHover("car");
  await expect(workbench.hover).toContainText("車");
  await workbench.runCommand("seqassist: Show Log");
  await expect(workbench.page.locator(".output-view .view-lines")).toContainText("Starting");
  const logDirectory = path.join(workbench.userDataDirectory, "logs");
  const logFiles = fs.globSync("**/*seqassist.log", { cwd: logDirectory });
  expect(logFiles).not.toEqual([]);
  for (const logFile of logFiles)
    expect(fs.readFileSync(path.join(logDirectory, logFile), "utf8")).not.toMatch(/sister|lantern|車/);
});
