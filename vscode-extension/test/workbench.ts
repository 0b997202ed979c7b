// Drives real VS Code with the built .vsix: code-server in a temporary home directory, with a PATH that the test controls.

import { type Browser, expect, type Locator, type Page, type TestInfo } from "@playwright/test";
import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const INSTALL_TIMEOUT_MS = 480_000;
export const RETRY_TIMEOUT_MS = 180_000;
export const PYTHON_VERSION = fs.readFileSync(path.join(__dirname, "../../.python-version"), "utf8").trim();
export const OLDER_PYTHON_VERSION = "3.13"; // Installed by .ci/install-editors.
export const NEWER_PYTHON_VERSION = "3.15";
export const STATUS_ITEM_SELECTOR = '[id="seqassist.seqassist.status"]';
export const CAR_SENTENCE = "My sister bought a big car yesterday.";

const VSIX_PATH = path.join(__dirname, "..", "seqassist.vsix");
const VENV_SERVER_PATH = path.join(__dirname, "../../.venv/bin/seqassist");
// VS Code shows at most three toasts in 800 ms, and moves any more to the notification center without showing them.
const TOAST_RATE_LIMIT_MS = 850;
const INITIAL_ATTEMPT_TIMEOUT_MS = 3000;
const LAUNCHER_DEPENDENCIES = ["sh", "dirname", "readlink", "uname"];
const EXCLUDED_VARIABLE_PATTERN = /^(XDG_|VSCODE_|VIRTUAL_ENV)/;
const JAPANESE_PATTERN = /[\p{Script=Hiragana}\p{Script=Han}]/u;
const DEFAULT_USER_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "seqassist.eagerness": "eager", // Makes the tests depend less on the model's confidence.
};

/** Returns the path of the executable `name` on the test process's PATH. */
export function findExecutable(name: string): string {
  return execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
}

/** Returns the base interpreter of Python `version`, rather than the shim or virtual environment on the PATH. */
export function findSystemPython(version = PYTHON_VERSION): string {
  const args = ["-c", "import sys; print(sys._base_executable)"];
  for (const directory of (process.env.PATH ?? "").split(path.delimiter)) {
    const { status, stdout } = spawnSync(path.join(directory, `python${version}`), args, { encoding: "utf8" });
    if (status === 0) return stdout.trim(); // pyenv's shim fails for a version that is not selected.
  }
  throw new Error(`python${version} is not on the PATH`);
}

/** Calls `attempt` until it passes. Its timeout doubles each time, so that it also passes on a slow machine. */
async function retryWithBackoff(attempt: (timeout: number) => Promise<void>): Promise<void> {
  let attemptCount = 0;
  await expect(() => attempt(INITIAL_ATTEMPT_TIMEOUT_MS * 2 ** attemptCount++)).toPass({ timeout: RETRY_TIMEOUT_MS });
}

/** A page object for one code-server process and its browser window. */
export class Workbench {
  readonly homeDirectory = fs.mkdtempSync(path.join(os.tmpdir(), "seqassist-"));
  readonly workspaceDirectory = path.join(this.homeDirectory, "project");
  readonly binDirectory = path.join(this.homeDirectory, "bin");
  readonly userDataDirectory = path.join(this.homeDirectory, "data");
  readonly storageDirectory = path.join(this.userDataDirectory, "User/globalStorage/seqassist.seqassist");
  /** code-server keeps the settings of `machine` scope in a separate file. */
  readonly machineSettingsPath = path.join(this.userDataDirectory, "Machine/settings.json");
  private readonly userSettingsPath = path.join(this.userDataDirectory, "User/settings.json");
  private readonly serverPidPath = path.join(this.homeDirectory, "server.pid");
  page!: Page;
  private codeServer?: ChildProcess;

  /** Writes `content` to `filePath`, which is absolute or relative to the workspace. */
  writeFile(filePath: string, content: string, mode = 0o644): void {
    const absolutePath = path.resolve(this.workspaceDirectory, filePath);
    fs.mkdirSync(path.dirname(absolutePath), { recursive: true });
    fs.writeFileSync(absolutePath, content, { mode });
  }

  /** Links the executable `target` into code-server's PATH as `name`. */
  addToPath(name: string, target = findExecutable(name)): void {
    fs.mkdirSync(this.binDirectory, { recursive: true });
    fs.symlinkSync(target, path.join(this.binDirectory, name));
  }

  /** Removes the executable `name` from code-server's PATH. */
  removeFromPath(name: string): void {
    fs.rmSync(path.join(this.binDirectory, name));
  }

  /** Replaces all machine settings with `settings`. */
  setMachineSettings(settings: object): void {
    this.writeFile(this.machineSettingsPath, JSON.stringify(settings));
  }

  private setUserSettings(settings: object): void {
    this.writeFile(this.userSettingsPath, JSON.stringify({ ...DEFAULT_USER_SETTINGS, ...settings }));
  }

  /** Starts with `userSettings` and the checkout's own server, for tests that do not cover installation. */
  async startWithServer(browser: Browser, userSettings: object = {}): Promise<void> {
    const serverPath =
      process.env.SEQASSIST_SERVER ??
      (fs.existsSync(VENV_SERVER_PATH) ? VENV_SERVER_PATH : findExecutable("seqassist"));
    const script = `#!/bin/sh\necho $$ > "${this.serverPidPath}"\nexec "${serverPath}" "$@"\n`;
    this.writeFile(path.join(this.binDirectory, "seqassist"), script, 0o755);
    this.setUserSettings(userSettings);
    await this.start(browser);
    await this.waitUntilReady();
  }

  /** Returns the process ID of the server that `startWithServer` configured. */
  getCheckoutServerPid(): number {
    return Number(fs.readFileSync(this.serverPidPath, "utf8"));
  }

  /** Installs the extension, starts code-server with the environment `variables`, and opens it in `browser`. */
  async start(browser: Browser, variables: Record<string, string> = {}): Promise<void> {
    const codeServerPath = findExecutable("code-server");
    fs.mkdirSync(this.workspaceDirectory, { recursive: true });
    for (const name of LAUNCHER_DEPENDENCIES) this.addToPath(name);
    this.addToPath("node", path.join(codeServerPath, "../node")); // The version that code-server was built for.
    if (!fs.existsSync(this.userSettingsPath)) this.setUserSettings({});
    this.setMachineSettings({});
    const inheritedVariables = Object.entries(process.env).filter(([name]) => !EXCLUDED_VARIABLE_PATTERN.test(name));
    const env = {
      ...Object.fromEntries(inheritedVariables),
      HOME: this.homeDirectory,
      PATH: this.binDirectory,
      EXTENSIONS_GALLERY: "{}",
      VSCODE_CLI: "1", // Stops VS Code from using a login shell's PATH.
      UV_PYTHON_DOWNLOADS: "never",
      ...variables,
    };
    const options = { cwd: this.workspaceDirectory, env };
    const extensionsDirectory = path.join(this.homeDirectory, "extensions");
    const directoryFlags = ["--user-data-dir", this.userDataDirectory, "--extensions-dir", extensionsDirectory];
    execFileSync(codeServerPath, [...directoryFlags, "--install-extension", VSIX_PATH], options);

    const flags =
      "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-workspace-trust";
    this.codeServer = spawn(codeServerPath, [...directoryFlags, ...flags.split(" ")], { ...options, detached: true });
    let output = "";
    for (const stream of [this.codeServer.stdout, this.codeServer.stderr]) {
      stream?.on("data", (data) => (output += data));
    }
    await expect.poll(() => output).toContain("listening on http");

    const context = await browser.newContext({
      viewport: { width: 1200, height: 720 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    this.page = await context.newPage();
    await this.page.goto(`${output.match(/listening on (http\S+)/)?.[1]}?folder=${this.workspaceDirectory}`);
    await expect(this.statusItem).toBeVisible();
  }

  /** Closes the window, terminates code-server's process group, and deletes the home directory. */
  async stop(): Promise<void> {
    await this.page?.context().close();
    if (this.codeServer?.pid) {
      process.kill(-this.codeServer.pid);
      await once(this.codeServer, "close");
    }
    fs.rmSync(this.homeDirectory, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Saves a screenshot in the output directory of `testInfo` if that test has failed. */
  async saveFailureScreenshot(testInfo: TestInfo): Promise<void> {
    if (testInfo.status === testInfo.expectedStatus) return;
    await this.page.screenshot({ path: testInfo.outputPath("failure.png") });
  }

  get statusItem(): Locator {
    return this.page.locator(STATUS_ITEM_SELECTOR);
  }

  get editor(): Locator {
    return this.page.locator(".editor-instance .monaco-editor").first();
  }

  get hover(): Locator {
    return this.page.locator(".monaco-editor .monaco-hover:visible");
  }

  get decorations(): Locator {
    return this.editor.locator('.view-line [class*="TextEditorDecorationType"]');
  }

  /** Returns a locator for the notification toasts that contain `text`, or for all of them. */
  getNotifications(text?: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** Clicks `target` and moves the mouse away, because a tooltip would cover the next click target. */
  async click(target: Locator, options?: { timeout: number }): Promise<void> {
    await target.click(options);
    await this.page.mouse.move(0, 0);
  }

  /** Waits until earlier toasts no longer count against the rate limit. */
  private async waitForToastRateLimit(): Promise<void> {
    await this.page.waitForTimeout(TOAST_RATE_LIMIT_MS);
  }

  /** Waits for the notification that contains `text`, and clicks its button `buttonLabel`. */
  async clickNotificationButton(text: string | RegExp, buttonLabel: string): Promise<void> {
    await expect(this.getNotifications(text)).toBeVisible();
    await this.waitForToastRateLimit();
    await this.click(this.getNotifications(text).getByRole("button", { name: buttonLabel, exact: true }));
  }

  /** Dismisses all notifications. */
  async clearNotifications(): Promise<void> {
    await this.runCommand("Notifications: Clear All Notifications");
    await expect(this.getNotifications()).toHaveCount(0); // The command runs after the palette closes.
    await this.waitForToastRateLimit();
  }

  /** Waits up to `timeout` milliseconds for the status bar item to show the ready state. */
  async waitUntilReady(timeout?: number): Promise<void> {
    await expect(this.statusItem).toHaveText("seqassist", { timeout });
  }

  /** Clicks the item `label` in the open quick pick. */
  async selectQuickPickItem(label: string, options?: { timeout: number }): Promise<void> {
    const items = this.page.locator(".quick-input-list .label-name");
    await this.click(items.getByText(label, { exact: true }).first(), options);
  }

  /** Reopens the palette if necessary, because it closes when anything else takes the focus. */
  private async selectFromPalette(query: string, label: string): Promise<void> {
    await expect(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, { timeout: 10_000 });
      await this.selectQuickPickItem(label, { timeout: 20_000 });
    }).toPass({ timeout: RETRY_TIMEOUT_MS });
  }

  /** Runs the command `label` from the command palette. */
  async runCommand(label: string): Promise<void> {
    await this.selectFromPalette(`>${label}`, label);
  }

  /** Creates `fileName` with `content`, and opens it with the caret at its end. */
  async openNewFile(fileName: string, content: string): Promise<void> {
    this.writeFile(fileName, content);
    await this.selectFromPalette(path.join(this.workspaceDirectory, fileName), fileName);
    await expect(this.page.locator(".tab.active").first()).toContainText(fileName);
    await expect(this.editor).toHaveClass(/focused/);
    await this.pressKeys("Control+End");
  }

  /** Presses each of `keys` in order. */
  async pressKeys(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Types `text` into the focused input, one keystroke at a time. */
  async typeText(text: string): Promise<void> {
    await this.page.keyboard.type(text, { delay: 30 });
  }

  /**
   * Types `text`, and retypes its last character until the ghost text matches `expected`. The first editor of each
   * kind requests inline completions only once the window is idle.
   */
  async typeUntilGhostText(text: string, expected: RegExp): Promise<void> {
    await this.typeText(text);
    await retryWithBackoff(async (timeout) => {
      await this.pressKeys("Backspace");
      await this.typeText(text.slice(-1));
      await expect.poll(() => this.getGhostText(), { timeout }).toMatch(expected);
    });
  }

  /** Returns the visible ghost text, or an empty string. */
  async getGhostText(): Promise<string> {
    const parts = await this.editor.locator('.view-line [class*="ghost-text"]').allTextContents();
    return parts.join("").replaceAll("\u00a0", " ");
  }

  /** Returns the rendered text of the document, without ghost text. */
  getEditorText(): Promise<string> {
    return this.editor.locator(".view-lines > .view-line").evaluateAll((lines) =>
      lines
        .sort((left, right) => parseFloat(left.style.top) - parseFloat(right.style.top))
        .map((line) => [...line.querySelectorAll(':scope > span > :not([class*="ghost-text"])')])
        .map((parts) => parts.map((part) => part.textContent).join(""))
        .join("\n")
        .replaceAll("\u00a0", " "),
    );
  }

  /**
   * Opens the hover of `word` in `editor`, and waits for its translation. Retries, because VS Code can drop a pending
   * hover, even one that already shows "Loading...".
   */
  async openHover(word: string, editor = this.editor): Promise<void> {
    await retryWithBackoff(async (timeout) => {
      await this.page.mouse.move(0, 0);
      await this.moveMouseToWord(word, editor);
      await expect(this.hover).toContainText(JAPANESE_PATTERN, { timeout });
    });
  }

  /** Moves the mouse to the center of the first occurrence of `word` in `editor`. */
  async moveMouseToWord(word: string, editor = this.editor): Promise<void> {
    const { x, y } = await editor.locator(".view-lines").evaluate((lines, word) => {
      const walker = document.createTreeWalker(lines, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const start = walker.currentNode.textContent?.indexOf(word) ?? -1;
        if (start < 0) continue;
        const range = new Range();
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + word.length);
        const box = range.getBoundingClientRect();
        return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      }
      throw new Error(`"${word}" is not in the viewport`);
    }, word);
    await this.page.mouse.move(x, y, { steps: 2 });
  }

  /** Adds a caret in `word` with Alt+click. */
  async addCaret(word: string): Promise<void> {
    const carets = this.editor.locator(".cursors-layer .cursor");
    const caretCount = await carets.count();
    await this.page.keyboard.down("Alt");
    await this.moveMouseToWord(word);
    await this.page.mouse.down();
    await this.page.mouse.up();
    await this.page.keyboard.up("Alt");
    await expect(carets).toHaveCount(caretCount + 1);
  }

  /** Returns the text in `container` whose computed style is black on yellow. */
  getHighlightedText(container: Locator): Promise<string> {
    return container.locator("span").evaluateAll((spans) =>
      spans
        .filter((span) => {
          const { color, backgroundColor } = getComputedStyle(span);
          return color === "rgb(0, 0, 0)" && backgroundColor === "rgb(255, 215, 95)";
        })
        .map((span) => span.textContent)
        .join(" "),
    );
  }

  /** Returns the words in the editor that have an extension's decoration. */
  async getDecoratedText(): Promise<string> {
    return (await this.decorations.allTextContents()).join(" ");
  }

  /** Empties the clipboard. */
  clearClipboard(): Promise<void> {
    return this.page.evaluate(() => navigator.clipboard.writeText(""));
  }

  /** Returns the text on the clipboard. */
  readClipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Returns the command lines of this workbench's language servers, by process ID. */
  getServerProcesses(): Map<number, string> {
    const rows = execFileSync("ps", ["-ww", "-eo", "pid=,args="], { encoding: "utf8" }).split("\n");
    const serverRows = rows.filter((row) => row.includes(this.homeDirectory) && row.endsWith("serve --stdio"));
    return new Map(serverRows.map((row) => [parseInt(row), row]));
  }
}
