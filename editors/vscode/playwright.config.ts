import { defineConfig } from "@playwright/test";

// Nothing waits for a fixed time, so long limits cost nothing and keep a busy machine from failing a test.
export default defineConfig({
  workers: 1,
  reporter: "list",
  timeout: 300_000,
  expect: { timeout: 90_000, toPass: { timeout: 90_000 } },
  use: { actionTimeout: 90_000, screenshot: "only-on-failure", viewport: { width: 1280, height: 800 } },
  projects: [
    { name: "editor", testDir: "tests" },
    { name: "screenshots", testDir: "scripts", testMatch: "screenshots.ts", use: { deviceScaleFactor: 1.5 } },
  ],
});
