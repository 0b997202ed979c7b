// Selects the seqassist program to run, and asks for confirmation before each download.

import path from "node:path";
import { l10n, window } from "vscode";
import { createOpenSettingAction, UserFacingError } from "./notifications";
import type { PythonEnvironment } from "./pythonEnvironment";
import { getConfiguration } from "./settings";
import { expandHomeDirectory, findOnPath, isProgram, type Program } from "./subprocess";

const SERVER_DOWNLOAD_SIZE = "70 MB";
const TORCH_DOWNLOAD_SIZE = process.platform === "linux" ? "3 GB" : "300 MB"; // The Linux build includes CUDA.

/** A seqassist CLI, from `seqassist.serverPath`, the private environment or the PATH. */
export interface ServerProgram extends Program {
  origin: "setting" | "private" | "path";
}

/**
 * Returns the program to run, or undefined if `environment` must be installed or updated first. `environment` takes
 * precedence over the PATH, because the user may have installed it to get PyTorch.
 */
export function findServerProgram(environment: PythonEnvironment): ServerProgram | undefined {
  const serverPath = getConfiguration().get("serverPath", "").trim();
  if (serverPath) {
    const command = expandHomeDirectory(serverPath);
    if (path.isAbsolute(command) && isProgram(command)) return { command, args: [], origin: "setting" };
    const message = l10n.t("seqassist.serverPath must be the absolute path of an executable, got {0}", serverPath);
    throw new UserFacingError(message, createOpenSettingAction("serverPath"));
  }
  if (environment.isInstalled) {
    return environment.isUpToDate ? { ...environment.program, origin: "private" } : undefined;
  }
  const [command] = findOnPath("seqassist");
  return command ? { command, args: [], origin: "path" } : undefined;
}

async function confirmAndInstall(environment: PythonEnvironment, prompt: string, withTorch: boolean): Promise<boolean> {
  const installLabel = l10n.t("Install");
  if ((await window.showInformationMessage(prompt, installLabel, l10n.t("Not Now"))) !== installLabel) return false;
  await environment.install(withTorch);
  return true;
}

async function getServerInstallPrompt(environment: PythonEnvironment): Promise<string> {
  if (!environment.isInstalled) {
    return l10n.t(
      "seqassist needs its server. Install it in a private virtual environment? This downloads about {0} of Python packages, and Python itself if uv finds none. Your text never leaves this machine.",
      SERVER_DOWNLOAD_SIZE,
    );
  }
  if (await environment.canUpdateInPlace()) {
    return l10n.t("This version of seqassist has a new server. Install it, and download any packages that it needs?");
  }
  return l10n.t(
    "This version of seqassist needs Python {0}, and its server uses another version. Install the server again? This downloads about {1} of Python packages, and Python itself if uv finds none.",
    environment.pythonVersion,
    environment.hasTorch ? TORCH_DOWNLOAD_SIZE : SERVER_DOWNLOAD_SIZE,
  );
}

/** Offers to install or update the server in `environment`. Returns true once installed, or false if declined. */
export async function offerServerInstall(environment: PythonEnvironment): Promise<boolean> {
  return confirmAndInstall(environment, await getServerInstallPrompt(environment), false);
}

/** Offers to install PyTorch in `environment` for `purpose`. Returns true once installed, or false if declined. */
export function offerTorchInstall(environment: PythonEnvironment, purpose: "training" | "cuda"): Promise<boolean> {
  const prompt =
    purpose === "training"
      ? l10n.t(
          "Training needs PyTorch, a download of about {0}. Install it in seqassist's private virtual environment?",
          TORCH_DOWNLOAD_SIZE,
        )
      : l10n.t(
          "CUDA needs PyTorch, a download of about {0}. Install it? Until then, seqassist uses the CPU.",
          TORCH_DOWNLOAD_SIZE,
        );
  return confirmAndInstall(environment, prompt, true);
}
