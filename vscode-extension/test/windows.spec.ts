// Simulates Windows-specific behavior by running the source with `process.platform` and the VS Code API mocked.

import { expect, test } from "@playwright/test";
import { buildSync } from "esbuild";
import fs from "node:fs";
import path from "node:path";

const vscodeMock = {
  CancellationError: class extends Error {},
  ProgressLocation: {},
  l10n: { t: (text: string, ...values: string[]) => text.replace(/\{(\d)\}/g, (_, index) => values[index]!) },
  window: {
    createOutputChannel: () => ({ info() {}, warn() {} }),
    withProgress: (_: object, task: (progress: object, token: object) => unknown) => task({}, {}),
  },
  workspace: {},
};

/** Bundles and evaluates `src/<fileName>` for `platform`, with the PATH `searchPath` and the modules in `mocks`. */
function loadModule(fileName: string, platform: string, searchPath: string, mocks: Record<string, object> = {}) {
  const define = {
    "process.platform": platform,
    "process.env.PATH": searchPath,
    PYTHON_VERSION: "3.14",
    WHEEL: { name: "a.whl", hash: "new" },
  };
  const { outputFiles } = buildSync({
    entryPoints: [path.join(__dirname, "../src", fileName)],
    bundle: true,
    write: false,
    platform: "node",
    packages: "external",
    define: Object.fromEntries(Object.entries(define).map(([key, value]) => [key, JSON.stringify(value)])),
  });
  const modules: Record<string, object> = { vscode: vscodeMock, ...mocks };
  const module = { exports: {} as Record<string, any> };
  new Function("module", "require", outputFiles[0]!.text)(module, (id: string) => modules[id] ?? require(id));
  return module.exports;
}

test("an App Execution Alias counts as a program on Windows only", ({}, testInfo) => {
  const directory = testInfo.outputPath("bin");
  fs.mkdirSync(path.join(directory, "uv.exe"), { recursive: true });
  // As for an alias, lstat succeeds on a dangling link, and stat and realpath fail.
  for (const name of ["py.exe", "py"]) fs.symlinkSync("missing", path.join(directory, name));
  const { findOnPath } = loadModule("subprocess.ts", "win32", directory);
  expect(["py", "uv", "python"].map((name) => findOnPath(name))).toEqual([[path.join(directory, "py.exe")], [], []]);
  expect(loadModule("subprocess.ts", "linux", directory).findOnPath("py")).toEqual([]);
});

for (const [errorCode, expected] of [
  ["EBUSY", "in use"],
  ["EPERM", "in use"],
  ["ENOSPC", "free disk space"],
]) {
  test(`an installation that fails with ${errorCode} reports "${expected}"`, async ({}, testInfo) => {
    const storageDirectory = testInfo.outputPath("storage");
    fs.mkdirSync(storageDirectory, { recursive: true });
    fs.writeFileSync(path.join(storageDirectory, "uv.exe"), "");
    const rm = () => Promise.reject(new Error(`${errorCode}: rmdir failed`));
    const { PythonEnvironment } = loadModule("pythonEnvironment.ts", "win32", storageDirectory, {
      "node:fs": { ...fs, promises: { rm } },
    });
    const environment = new PythonEnvironment({
      globalStorageUri: { fsPath: storageDirectory },
      asAbsolutePath: String,
    });
    await expect(environment.install(false)).rejects.toThrow(new RegExp(`${expected}.*${errorCode}`));
    expect(environment.isInstalling).toBe(false);
  });
}
