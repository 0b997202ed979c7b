// Finds and runs executables. The content of the workspace never affects which executable runs.

import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { CancellationError, type CancellationToken, workspace } from "vscode";
import { log } from "./notifications";

/** An executable and its leading arguments. */
export interface Program {
  command: string;
  args: string[];
}

// Environment variables that can point into the workspace, and that subprocesses therefore do not inherit.
const EXCLUDED_VARIABLE_PATTERN = /^(PATH|PYTHONPATH|PYTHONHOME|VIRTUAL_ENV|UV_PYTHON)$/i;
const ERROR_LINE_PATTERN = /^(error|×)/i;
const OUTPUT_TAIL_LINE_COUNT = 40;

function containsPath(directory: string, filePath: string): boolean {
  const relativePath = path.relative(directory, filePath);
  return relativePath.split(path.sep)[0] !== ".." && !path.isAbsolute(relativePath);
}

/** Returns the paths of the workspace folders that are on the local file system. */
export function getWorkspaceDirectories(): string[] {
  return (workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);
}

function getLiteralAndRealPaths(filePath: string): string[] {
  try {
    return [filePath, fs.realpathSync(filePath)];
  } catch {
    return [filePath]; // The path does not exist, or is an App Execution Alias.
  }
}

function isInWorkspace(filePath: string): boolean {
  const filePaths = getLiteralAndRealPaths(filePath);
  // The home directory contains the user's own tools, so it is trusted even when it is open as a workspace.
  return getWorkspaceDirectories()
    .filter((directory) => !containsPath(directory, os.homedir()))
    .flatMap(getLiteralAndRealPaths)
    .some((directory) => filePaths.some((candidate) => containsPath(directory, candidate)));
}

function getTrustedPathDirectories(): string[] {
  const directories = (process.env.PATH ?? "").split(path.delimiter);
  return directories.filter((directory) => path.isAbsolute(directory) && !isInWorkspace(directory));
}

/** Replaces a leading `~` in `filePath` with the home directory. */
export function expandHomeDirectory(filePath: string): string {
  return filePath.replace(/^~(?=[/\\])/, () => os.homedir());
}

/** Returns whether `filePath` is a regular file or a symbolic link to one. */
export function isFile(filePath: string): boolean {
  return fs.existsSync(filePath) && fs.statSync(filePath).isFile();
}

/**
 * Returns whether `filePath` is a file or a Windows App Execution Alias. `stat` fails on those aliases, which include
 * the `python` and `py` of Python's install manager.
 */
export function isProgram(filePath: string): boolean {
  if (process.platform !== "win32") return isFile(filePath);
  try {
    return !fs.lstatSync(filePath).isDirectory();
  } catch {
    return false;
  }
}

/** Returns the path of each executable `name` that is on the PATH and outside the workspace, in PATH order. */
export function findOnPath(name: string): string[] {
  const fileName = process.platform === "win32" ? `${name}.exe` : name;
  return getTrustedPathDirectories()
    .map((directory) => path.join(directory, fileName))
    .filter((filePath) => isProgram(filePath) && !isInWorkspace(filePath));
}

/**
 * Returns `spawn` options with a sanitized environment. `workingDirectory` must belong to the extension, because uv
 * and pyenv read their configuration from it.
 */
export function getSpawnOptions(workingDirectory: string) {
  const inheritedVariables = Object.entries(process.env).filter(([name]) => !EXCLUDED_VARIABLE_PATTERN.test(name));
  const env = { ...Object.fromEntries(inheritedVariables), PATH: getTrustedPathDirectories().join(path.delimiter) };
  return { cwd: workingDirectory, env, windowsHide: true };
}

/** A subprocess exited with a non-zero status, or was terminated by a signal. */
export class SubprocessError extends Error {
  /**
   * The message is the last error line in `outputLines`, or else the last line, or else `fallbackMessage`.
   * `exitCode` is null after a signal.
   */
  constructor(
    readonly exitCode: number | null,
    outputLines: string[],
    fallbackMessage: string,
  ) {
    const errorLine = outputLines.findLast((line) => ERROR_LINE_PATTERN.test(line));
    super((errorLine ?? outputLines.at(-1) ?? fallbackMessage).replace(/^seqassist: /, ""));
  }
}

export interface RunOptions {
  /** Cancellation kills the subprocess. */
  token?: CancellationToken;
  /** Receives each non-empty line of stdout and stderr. */
  onOutputLine?: (line: string) => void;
}

/** Runs a program in `workingDirectory` and logs its output. Rejects unless it exits with status 0. */
export function runProgram(
  { command, args }: Program,
  workingDirectory: string,
  { token, onOutputLine }: RunOptions = {},
): Promise<void> {
  if (token?.isCancellationRequested) return Promise.reject(new CancellationError());
  log.info([command, ...args].join(" "));
  const child = spawn(command, args, { ...getSpawnOptions(workingDirectory), stdio: ["ignore", "pipe", "pipe"] });
  const killChild = () => child.kill();
  const cancellationListener = token?.onCancellationRequested(killChild);
  process.once("exit", killChild); // Otherwise training would continue after the window closes.
  let outputLines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (rawLine) => {
      const line = rawLine.trim();
      if (!line) return;
      outputLines = [...outputLines.slice(-OUTPUT_TAIL_LINE_COUNT), line];
      log.info(line);
      onOutputLine?.(line);
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (exitCode, signal) => {
      cancellationListener?.dispose();
      process.off("exit", killChild);
      if (token?.isCancellationRequested) return reject(new CancellationError());
      if (exitCode === 0) return resolve();
      const fallbackMessage = `${path.basename(command)}: ${signal ?? `exit ${exitCode}`}`;
      reject(new SubprocessError(exitCode, signal ? [] : outputLines, fallbackMessage));
    });
  });
}
