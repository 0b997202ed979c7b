// Fine-tunes the completion model on the workspace's documents, and activates the result.

import fs from "node:fs";
import path from "node:path";
import { CancellationError, ConfigurationTarget, l10n, ProgressLocation, window } from "vscode";
import { findServerProgram, offerTorchInstall } from "./installer";
import { createShowLogAction, escapeLinks, UserFacingError } from "./notifications";
import type { PythonEnvironment } from "./pythonEnvironment";
import type { ServerManager } from "./server";
import { getConfiguration } from "./settings";
import { expandHomeDirectory, getWorkspaceDirectories, type Program, runProgram, SubprocessError } from "./subprocess";

// The exit status of a seqassist CLI that was installed without an extra that the command requires.
const MISSING_EXTRA_EXIT_CODE = 3;
const MAX_TRAINING_MINUTES = 1440;
// The rest of the progress bar is for the validation and export that follow the training steps.
const TRAINING_PROGRESS_PERCENT = 90;

/** The keys of a model's `config.json` that the extension reads. */
interface ModelConfig {
  task?: string;
  training?: { is_better?: boolean };
}

interface TrainingOptions {
  workingDirectory: string;
  outputDirectory: string;
  minutes: number;
}

let isTraining = false;

function readModelConfig(modelDirectory: string): ModelConfig {
  const configPath = path.join(expandHomeDirectory(modelDirectory), "config.json");
  return fs.existsSync(configPath) ? JSON.parse(fs.readFileSync(configPath, "utf8")) : {};
}

async function promptForMinutes(): Promise<number> {
  const input = await window.showInputBox({
    title: l10n.t("Minutes of training"),
    prompt: l10n.t("The model learns from this workspace's documents, with any secrets in them."),
    value: "10",
    validateInput: (text) =>
      Number(text) > 0 && Number(text) <= MAX_TRAINING_MINUTES
        ? null
        : l10n.t("Enter a number above 0, up to {0}.", MAX_TRAINING_MINUTES),
  });
  if (!input) throw new CancellationError();
  return Number(input);
}

/** Runs `seqassist train completion` with a cancellable progress notification. */
async function runTrainCommand(
  { command, args }: Program,
  { workingDirectory, outputDirectory, minutes }: TrainingOptions,
): Promise<void> {
  if (isTraining) throw new UserFacingError(l10n.t("Training is already running."));
  isTraining = true;
  const flags = ["--from", "bundled", "--minutes", String(minutes), "--out", outputDirectory];
  const threadCount = getConfiguration().get("threads", 0);
  if (threadCount) flags.push("--threads", String(threadCount));
  const program = { command, args: [...args, "train", "completion", ...getWorkspaceDirectories(), ...flags] };
  const title = l10n.t("Training seqassist");
  await window.withProgress(
    { location: ProgressLocation.Notification, title, cancellable: true },
    (progress, token) => {
      const increment = TRAINING_PROGRESS_PERCENT / (minutes * 60);
      let elapsedSeconds = 0;
      const timer = setInterval(() => {
        elapsedSeconds++;
        const remainingMinutes = Math.ceil(minutes - elapsedSeconds / 60);
        if (remainingMinutes > 0)
          progress.report({ increment, message: l10n.t("about {0} min left", remainingMinutes) });
        else progress.report({ message: l10n.t("finishing") });
      }, 1000);
      return runProgram(program, workingDirectory, { token }).finally(() => {
        clearInterval(timer);
        isTraining = false;
      });
    },
  );
}

/** Returns the private environment's program, after offering to install PyTorch in it if necessary. */
async function ensureTorchProgram(server: ServerManager): Promise<Program> {
  if (!server.environment.hasTorch || !server.environment.isUpToDate) {
    if (!(await offerTorchInstall(server.environment, "training"))) throw new CancellationError();
    await server.restart(); // The installation may have replaced packages that the running server has loaded.
  }
  return server.environment.program;
}

/** Trains with the user's own seqassist if there is one and it has the `train` extra, or else with the private one. */
async function trainModel(server: ServerManager, outputDirectory: string): Promise<void> {
  const serverProgram = findServerProgram(server.environment);
  const externalProgram = serverProgram?.origin === "private" ? undefined : serverProgram;
  const program = externalProgram ?? (await ensureTorchProgram(server));
  const minutes = await promptForMinutes();
  const options = { workingDirectory: server.environment.storageDirectory, outputDirectory, minutes };
  try {
    await runTrainCommand(program, options);
  } catch (error) {
    const isExtraMissing = error instanceof SubprocessError && error.exitCode === MISSING_EXTRA_EXIT_CODE;
    if (!externalProgram || !isExtraMissing) throw error;
    // The extension never installs packages into the user's own environment.
    await runTrainCommand(await ensureTorchProgram(server), options);
  }
}

/** Replaces the completion model in `seqassist.models` with `modelDirectory`, and offers to undo that. */
async function activateModel(modelDirectory: string): Promise<void> {
  const setModels = (models: string[]) => getConfiguration().update("models", models, ConfigurationTarget.Global);
  const previousModels = getConfiguration().get<string[]>("models", []);
  const otherTaskModels = previousModels.filter((directory) => readModelConfig(directory).task !== "completion");
  await setModels([...otherTaskModels, modelDirectory]);
  const message = l10n.t("seqassist now completes with your model, in every workspace. It is in {0}", modelDirectory);
  void window
    .showInformationMessage(escapeLinks(message), l10n.t("Undo"))
    .then((button) => (button ? setModels(previousModels) : undefined));
}

function getOutputDirectory({ storageDirectory }: PythonEnvironment, workspaceDirectory: string): string {
  const timestamp = new Date().toISOString().replace(/\D/g, "");
  return path.join(storageDirectory, "models", `${path.basename(workspaceDirectory)}-${timestamp}`);
}

/** Trains with the program of `server`. Activates the model if it improves on the bundled one, or else deletes it. */
export async function trainOnWorkspace(server: ServerManager): Promise<void> {
  const [workspaceDirectory] = getWorkspaceDirectories();
  if (!workspaceDirectory) throw new UserFacingError(l10n.t("Open a folder of documents to train on."));
  const outputDirectory = getOutputDirectory(server.environment, workspaceDirectory);
  let isImproved = false;
  // training/ is always deleted, because it contains checkpoints and a copy of the documents.
  const removeUnusedOutput = () =>
    fs.rmSync(isImproved ? path.join(outputDirectory, "training") : outputDirectory, { recursive: true, force: true });
  process.once("exit", removeUnusedOutput);
  try {
    await trainModel(server, outputDirectory);
    isImproved = Boolean(readModelConfig(outputDirectory).training?.is_better);
  } catch (error) {
    if (!(error instanceof SubprocessError)) throw error;
    throw new UserFacingError(l10n.t("Training failed: {0}", error.message), createShowLogAction());
  } finally {
    process.off("exit", removeUnusedOutput);
    removeUnusedOutput();
  }
  if (isImproved) return activateModel(outputDirectory);
  void window.showInformationMessage(
    l10n.t(
      "Training did not improve on the bundled model, so nothing has changed. More text or more minutes may help.",
    ),
  );
}
