import { defineConfig } from "@playwright/test";
import { findExecutable } from "./test/workbench";

export default defineConfig({
  testDir: "test",
  workers: 1,
  reporter: "list",
  timeout: 600_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    navigationTimeout: 60_000,
    launchOptions: { executablePath: findExecutable("chromium"), args: ["--disable-gpu", "--disable-quic"] },
  },
});
