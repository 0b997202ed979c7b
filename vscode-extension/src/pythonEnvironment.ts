// The extension's private virtual environment, into which it installs the bundled wheel.

import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { checkSync, lock } from "proper-lockfile";
import {
  CancellationError,
  type CancellationToken,
  type ExtensionContext,
  l10n,
  ProgressLocation,
  Uri,
  window,
} from "vscode";
import { createShowLogAction, escapeLinks, logWarning, UserFacingError } from "./notifications";
import { findOnPath, isFile, type Program, type RunOptions, runProgram } from "./subprocess";

// Defined by build.mjs.
declare const WHEEL: { name: string; hash: string };
declare const PYTHON_VERSION: string;

/** The content of `receipt.json`. It is written last, so an interrupted installation counts as not installed. */
interface InstallManifest {
  /** The SHA-256 hash of the installed wheel. */
  wheel: string;
  hasTorch: boolean;
}

// The versioned name is first, because an environment created from `python3` breaks when the system upgrades it.
const PYTHON_CANDIDATES: Program[] = [
  { command: `python${PYTHON_VERSION}`, args: [] },
  { command: "python3", args: [] },
  { command: "python", args: [] },
  { command: "py", args: [`-${PYTHON_VERSION}`] },
];
const VERSION_CHECK_SCRIPT = `import sys; sys.exit("%d.%d" % sys.version_info[:2] != "${PYTHON_VERSION}")`;
const LOCK_RETRY_INTERVAL_MS = 500;
const MAX_PROGRESS_MESSAGE_CHARACTERS = 60;
// Windows refuses to rename or delete a file that a process has open. These are Node's, pip's and uv's errors for that.
const FILE_ACCESS_ERROR_PATTERN = /\b(EBUSY|EPERM|EACCES)\b|\[WinError (5|32)\]|\(os error (5|32)\)/;

function removeDirectory(directory: string): Promise<void> {
  return fs.promises.rm(directory, { recursive: true, force: true });
}

function formatProgressMessage(outputLine: string): string {
  return escapeLinks(outputLine.replace(/ \(.*/, "").slice(0, MAX_PROGRESS_MESSAGE_CHARACTERS));
}

/** A virtual environment in the extension's global storage directory, which all windows share. */
export class PythonEnvironment {
  readonly pythonVersion = PYTHON_VERSION;
  readonly storageDirectory: string;
  private readonly directory: string;
  private readonly pythonPath: string;
  private readonly manifestPath: string;
  private readonly lockPath: string;
  private readonly wheelPath: string;

  constructor(context: ExtensionContext) {
    this.storageDirectory = context.globalStorageUri.fsPath;
    this.directory = path.join(this.storageDirectory, "python");
    this.pythonPath = path.join(this.directory, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
    this.manifestPath = path.join(this.directory, "receipt.json");
    this.lockPath = `${this.directory}.lock`;
    this.wheelPath = context.asAbsolutePath(path.join("dist", WHEEL.name));
    fs.mkdirSync(this.storageDirectory, { recursive: true });
  }

  /** Whether any version of the server is completely installed. */
  get isInstalled(): boolean {
    return this.readManifest() !== undefined;
  }

  /** Whether the installed wheel is the one that this build of the extension bundles. */
  get isUpToDate(): boolean {
    return this.readManifest()?.wheel === WHEEL.hash;
  }

  /** Whether any window holds the installation lock. */
  get isInstalling(): boolean {
    return checkSync(this.storageDirectory, { lockfilePath: this.lockPath, realpath: false });
  }

  /** Whether the `train` and `cuda` extras are installed. */
  get hasTorch(): boolean {
    return this.readManifest()?.hasTorch ?? false;
  }

  /** The seqassist CLI. `-I` excludes the working directory and the user's site-packages from `sys.path`. */
  get program(): Program {
    return { command: this.pythonPath, args: ["-I", "-m", "seqassist.cli"] };
  }

  /** Returns whether an in-place update is possible. Runs Python, because the system may have replaced the interpreter. */
  async canUpdateInPlace(): Promise<boolean> {
    const python = { command: this.pythonPath, args: [] };
    return this.isInstalled && (await this.runCheckScript(python, VERSION_CHECK_SCRIPT));
  }

  /** Deletes the manifest, so that the next installation recreates the environment. */
  invalidate(): void {
    fs.rmSync(this.manifestPath, { force: true });
  }

  /** Installs or updates the server, with a progress notification. Includes PyTorch if `withTorch` or already present. */
  async install(withTorch: boolean): Promise<void> {
    const progressOptions = {
      location: ProgressLocation.Notification,
      title: l10n.t("Installing seqassist"),
      cancellable: true,
    };
    try {
      await window.withProgress(progressOptions, async (progress, token) => {
        const onOutputLine = (line: string) => progress.report({ message: formatProgressMessage(line) });
        const releaseLock = await this.acquireLock(token);
        try {
          if (this.isUpToDate && (this.hasTorch || !withTorch)) return; // Another window has installed it.
          await this.installPackages(withTorch || this.hasTorch, { token, onOutputLine });
        } finally {
          await releaseLock().catch(logWarning);
        }
      });
    } catch (error) {
      if (error instanceof UserFacingError || error instanceof CancellationError) throw error;
      throw new UserFacingError(this.formatInstallError(error as Error), createShowLogAction());
    }
  }

  private readManifest(): InstallManifest | undefined {
    // The symbolic link to Python dangles once the system's interpreter is removed.
    if (!isFile(this.pythonPath) || !isFile(this.manifestPath)) return undefined;
    return JSON.parse(fs.readFileSync(this.manifestPath, "utf8")) as InstallManifest;
  }

  private writeManifest(manifest: InstallManifest): void {
    const temporaryPath = `${this.manifestPath}.partial`;
    fs.writeFileSync(temporaryPath, JSON.stringify(manifest));
    fs.renameSync(temporaryPath, this.manifestPath);
  }

  /** Waits for a running installation, in this window or another. Returns the function that releases the lock. */
  private async acquireLock(token: CancellationToken): Promise<() => Promise<void>> {
    while (!token.isCancellationRequested) {
      try {
        return await lock(this.storageDirectory, { lockfilePath: this.lockPath, onCompromised: logWarning });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      }
      await sleep(LOCK_RETRY_INTERVAL_MS);
    }
    throw new CancellationError();
  }

  private formatInstallError({ message }: Error): string {
    if (!FILE_ACCESS_ERROR_PATTERN.test(message)) {
      return l10n.t("The installation failed. Check the network and free disk space. {0}", message);
    }
    return l10n.t(
      "The installation failed: files in {0} are in use or write-protected. Close the other VS Code windows, whose servers keep them open, and try again. {1}",
      this.directory,
      message,
    );
  }

  /** Installs the wheel with uv, or else with pip. Recreates the environment first if it cannot be updated in place. */
  private async installPackages(withTorch: boolean, runOptions: RunOptions): Promise<void> {
    const runCommand = (command: string, ...args: string[]) =>
      runProgram({ command, args }, this.storageDirectory, runOptions);
    const runPip = (subcommand: string, ...args: string[]) =>
      runCommand(this.pythonPath, "-I", "-m", "pip", subcommand, "--no-input", ...args);
    const [uvPath] = findOnPath("uv");
    const installWheel = async () => {
      const requirement = withTorch ? `${this.wheelPath}[train,cuda]` : this.wheelPath;
      if (uvPath)
        await runCommand(uvPath, "pip", "install", "--python", this.pythonPath, "--compile-bytecode", requirement);
      else await runPip("install", "--no-user", requirement);
      this.writeManifest({ wheel: WHEEL.hash, hasTorch: withTorch });
    };

    if (await this.canUpdateInPlace()) {
      // pip would keep a different build that has the same version number.
      if (!this.isUpToDate && !uvPath) await runPip("uninstall", "--yes", "seqassist");
      return installWheel();
    }
    // `--seed` adds pip, so that the environment can still be updated if uv is removed.
    const { command, args } = uvPath
      ? { command: uvPath, args: ["venv", "--no-project", "--seed", "--python", PYTHON_VERSION] }
      : await this.findVenvProgram();
    await this.recreateWithRollback(async () => {
      await runCommand(command, ...args, this.directory);
      await installWheel();
    });
  }

  /** Restores the old directory if `createEnvironment` fails. It works in place, because a venv is not relocatable. */
  private async recreateWithRollback(createEnvironment: () => Promise<void>): Promise<void> {
    const backupDirectory = `${this.directory}.old`;
    await removeDirectory(backupDirectory);
    if (this.isInstalled) fs.renameSync(this.directory, backupDirectory);
    else await removeDirectory(this.directory);
    try {
      await createEnvironment();
    } catch (error) {
      await removeDirectory(this.directory);
      if (fs.existsSync(backupDirectory)) fs.renameSync(backupDirectory, this.directory);
      throw error;
    }
    await removeDirectory(backupDirectory).catch(logWarning);
  }

  /** Returns whether `python` runs `script` with exit status 0. */
  private runCheckScript(python: Program, script: string): Promise<boolean> {
    return runProgram({ ...python, args: [...python.args, "-I", "-c", script] }, this.storageDirectory).then(
      () => true,
      () => false,
    );
  }

  /** Returns `python -m venv` for a Python of the required version. The caller appends the target directory. */
  private async findVenvProgram(): Promise<Program> {
    for (const { command: name, args } of PYTHON_CANDIDATES) {
      for (const command of findOnPath(name)) {
        if (isFile(path.join(command, "..", "..", "pyvenv.cfg"))) continue; // It is in another virtual environment.
        if (await this.runCheckScript({ command, args }, `import ensurepip; ${VERSION_CHECK_SCRIPT}`)) {
          return { command, args: [...args, "-I", "-m", "venv"] };
        }
      }
    }
    const message = l10n.t(
      "The server needs Python {0}, the latest that ONNX Runtime supports. Neither that version with venv nor uv is on the PATH. Install one (on Debian and Ubuntu, python{0}-venv), then reopen VS Code.",
      PYTHON_VERSION,
    );
    throw new UserFacingError(message, {
      [l10n.t("Get uv")]: ["vscode.open", Uri.parse("https://docs.astral.sh/uv/getting-started/installation/")],
      [l10n.t("Get Python {0}", PYTHON_VERSION)]: ["vscode.open", Uri.parse("https://www.python.org/downloads/")],
    });
  }
}
