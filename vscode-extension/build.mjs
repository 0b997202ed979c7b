// Builds the content of the .vsix in dist/: the server's wheel, the two bundles and their libraries' licences.

import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";

// setuptools would pack whatever an earlier build left in build/lib.
for (const directory of ["dist", "../build/lib"]) fs.rmSync(directory, { recursive: true, force: true });
const pythonCommand = process.platform === "win32" ? "python" : "python3";
execFileSync(pythonCommand, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], {
  stdio: "inherit",
});
const [wheelName] = fs.readdirSync("dist");
const wheel = { name: wheelName, hash: hash("sha256", fs.readFileSync(`dist/${wheelName}`)) };
const pythonVersion = fs.readFileSync("../.python-version", "utf8").trim();

const commonOptions = { bundle: true, minify: true, keepNames: true, outdir: "dist" };
await build({ ...commonOptions, entryPoints: ["webview/alignment.ts", "webview/alignment.css"] });
const { metafile } = await build({
  ...commonOptions,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  target: "node22", // The extension runs on the Node.js inside VS Code.
  external: ["vscode"],
  define: { WHEEL: JSON.stringify(wheel), PYTHON_VERSION: JSON.stringify(pythonVersion) },
  metafile: true,
});

const libraryDirectories = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(libraryDirectories)].map((directory) => {
  const licenseFile = fs.readdirSync(directory).find((file) => /^licen[cs]e/i.test(file));
  return `${directory.split("node_modules/").at(-1)}\n\n${fs.readFileSync(`${directory}/${licenseFile}`, "utf8")}`;
});
fs.writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join("\n\n"));
fs.copyFileSync("../LICENSE", "LICENSE");
