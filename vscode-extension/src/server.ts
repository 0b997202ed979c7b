// The server's lifecycle: installation, start-up, configuration, and restart after a crash.

import { type ConfigurationChangeEvent, EventEmitter, l10n } from "vscode";
import { CloseAction, DidChangeConfigurationNotification, ErrorAction, Message } from "vscode-languageclient/node";
import { type HoverMiddleware, SeqassistClient } from "./client";
import { findServerProgram, offerServerInstall, offerTorchInstall, type ServerProgram } from "./installer";
import {
  createOpenSettingAction,
  createShowLogAction,
  log,
  type NotificationActions,
  showError,
  UserFacingError,
} from "./notifications";
import {
  type FeatureStates,
  settingRefusedNotification,
  type SettingRefusedParams,
  statusNotification,
} from "./protocol";
import type { PythonEnvironment } from "./pythonEnvironment";
import { CONFIGURATION_SECTION, getConfiguration, getServerSettings } from "./settings";

/** The feature states that a running server reports, or the reason why no server is running. */
export type ServerState = FeatureStates | "missing" | "installing" | "loading" | "failed";

// The server restarts automatically at most MAX_RESTART_COUNT times within CRASH_WINDOW_MS.
const MAX_RESTART_COUNT = 3;
const CRASH_WINDOW_MS = 3 * 60 * 1000;
const INSTALLATION_POLL_INTERVAL_MS = 500;

/** Owns the server process of one window, and the client that is connected to it. */
export class ServerManager {
  private readonly stateEmitter = new EventEmitter<ServerState>();
  readonly onDidChangeState = this.stateEmitter.event;
  private state: ServerState = "loading";
  private client?: SeqassistClient;
  private program?: ServerProgram;
  private crashTimestamps: number[] = [];
  private installationTimer?: NodeJS.Timeout;

  constructor(
    readonly environment: PythonEnvironment,
    private readonly provideHover: HoverMiddleware,
  ) {}

  /** Waits for the client to start, and returns it. Throws `UserFacingError` if no server is running. */
  async getStartedClient(): Promise<SeqassistClient> {
    const client = this.client;
    await client?.start();
    if (client) return client;
    if (this.state === "installing") throw new UserFacingError(l10n.t("The server is still being installed."));
    const label = this.state === "missing" ? l10n.t("Install") : l10n.t("Restart");
    throw new UserFacingError(l10n.t("The server is not running."), { [label]: ["seqassist.restart"] });
  }

  /** Resets the crash count and starts a new server. Offers to install the server or PyTorch if one is missing. */
  async restart(): Promise<void> {
    this.crashTimestamps = [];
    this.start();
    if (this.state === "missing" && (await offerServerInstall(this.environment))) this.start();
    await this.offerTorchForCuda();
  }

  /** Invalidates the private environment and restarts, which offers a new installation. */
  async reinstall(): Promise<void> {
    this.environment.invalidate();
    await this.restart();
  }

  /** Shuts the server down, and stops polling for an installation. */
  async stop(): Promise<void> {
    clearTimeout(this.installationTimer);
    const client = this.client;
    this.client = undefined;
    try {
      await client?.start(); // A client cannot be stopped while it is starting.
      await client?.dispose();
    } catch (error) {
      log.warn(`The server did not stop cleanly: ${error}`);
    }
  }

  /** Sends the settings to the server if `event` affects them. A change of `serverPath` restarts the server. */
  async handleConfigurationChange(event: ConfigurationChangeEvent): Promise<void> {
    if (!event.affectsConfiguration(CONFIGURATION_SECTION)) return;
    if (event.affectsConfiguration(`${CONFIGURATION_SECTION}.serverPath`)) return this.restart();
    if (!this.client) return;
    await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: this.getSettings() });
    if (event.affectsConfiguration(`${CONFIGURATION_SECTION}.device`)) await this.offerTorchForCuda();
  }

  /** Known only for the private environment. A server that the user installed reports a missing PyTorch itself. */
  private get isTorchMissing(): boolean {
    return this.program?.origin === "private" && !this.environment.hasTorch;
  }

  private getSettings(): object {
    return getServerSettings(!this.isTorchMissing);
  }

  private async offerTorchForCuda(): Promise<void> {
    if (getConfiguration().get("device") !== "cuda" || !this.isTorchMissing) return;
    if (await offerTorchInstall(this.environment, "cuda")) this.start();
  }

  private setState(state: ServerState): void {
    this.state = state;
    this.stateEmitter.fire(state);
  }

  /** Starts the server once it is installed. Any window may install it, and windows share only the storage directory. */
  private pollInstallation(): void {
    const state = this.environment.isInstalling ? "installing" : "missing";
    if (state !== this.state) this.setState(state);
    this.installationTimer = setTimeout(() => {
      if (this.environment.isUpToDate && !this.environment.isInstalling) this.start();
      else this.pollInstallation();
    }, INSTALLATION_POLL_INTERVAL_MS);
  }

  /** Replaces the current server. Each start creates a new client, so no state of a failed client is reused. */
  private start(): void {
    void this.stop();
    this.program = undefined;
    try {
      this.program = findServerProgram(this.environment);
    } catch (error) {
      this.setState("failed");
      return showError(error);
    }
    if (!this.program) return this.pollInstallation();

    log.info(`Starting ${this.program.command}`);
    this.setState("loading");
    const client = this.createClient(this.program);
    this.client = client;
    client.start().catch(() => this.handleCrash(client));
  }

  private createClient(program: ServerProgram): SeqassistClient {
    const client: SeqassistClient = new SeqassistClient(program, this.environment.storageDirectory, this.provideHover, {
      initializationOptions: () => this.getSettings(),
      initializationFailedHandler: () => false,
      // `onNotification` handlers are attached after `initialize`, but the server rejects initial settings during it.
      connectionOptions: {
        messageStrategy: {
          handleMessage: (message, next) => {
            if (!Message.isNotification(message) || message.method !== settingRefusedNotification.method) {
              return next(message);
            }
            if (client !== this.client) return;
            const params = message.params as SettingRefusedParams;
            showError(new UserFacingError(params.message, createOpenSettingAction(params.setting)));
          },
        },
      },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          this.handleCrash(client);
          return { action: CloseAction.DoNotRestart, message: "The connection to the server has closed." };
        },
      },
    });
    client.onNotification(statusNotification, (states) => {
      if (client === this.client) this.setState(states);
    });
    return client;
  }

  private handleCrash(client: SeqassistClient): void {
    if (client !== this.client) return;
    this.client = undefined;
    const now = Date.now();
    this.crashTimestamps = [...this.crashTimestamps.filter((timestamp) => timestamp > now - CRASH_WINDOW_MS), now];
    if (this.crashTimestamps.length <= MAX_RESTART_COUNT) return this.start();

    this.setState("failed");
    const repairAction: NotificationActions =
      this.program?.origin === "private"
        ? { [l10n.t("Reinstall")]: ["seqassist.reinstall"] }
        : createOpenSettingAction("serverPath");
    showError(
      new UserFacingError(l10n.t("The server crashed repeatedly. Fix the cause that the log shows, then restart it."), {
        ...createShowLogAction(),
        [l10n.t("Restart")]: ["seqassist.restart"],
        ...repairAction,
      }),
    );
  }
}
