// What changes a verdict or a file, and the extension's own set-up.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { CAUSE, test } from "./workbench";

test("a stored key reaches the model, and the investigation can be cancelled", async ({ code, page }) => {
  const requests: { key?: string; closed: boolean }[] = [];
  const silentModel = createServer((request, response) => {
    const seen = { key: request.headers.authorization, closed: false };
    response.on("close", () => (seen.closed = true));
    requests.push(seen);
  });
  await once(silentModel.listen(0, "127.0.0.1").unref(), "listening");

  await code.open();
  await code.command("trajlint: Investigate with a Model");
  await expect(code.notifications).toContainText(["trajlint.toml"]);

  const url = `http://127.0.0.1:${(silentModel.address() as AddressInfo).port}`;
  const settings = `[model]\nbase-url = "${url}"\nname = "mock"\napi-key-env = "OPENAI_API_KEY"`;
  code.write(join(code.server.home, "trajlint/trajlint.toml"), settings);
  await code.command("trajlint: Set the Model's API Key...");
  await code.choices.filter({ hasText: "OPENAI_API_KEY" }).click();
  await page.locator(".quick-input-box input[type=password]").fill("made-up-key");
  await page.keyboard.press("Enter");
  await expect(code.notifications.filter({ hasText: "OPENAI_API_KEY is stored" })).toBeVisible();
  expect(requests).toEqual([]);

  await code.command("trajlint: Investigate with a Model");
  await expect.poll(() => requests).toEqual([{ key: "Bearer made-up-key", closed: false }]);
  await page.locator(".statusbar-item", { hasText: "Investigating" }).click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect.poll(() => requests[0]?.closed).toBe(true);
});

test("the outcome can be set, and a lesson is previewed before it is written", async ({ code, page }) => {
  await code.open();
  for (const [choice, verdict] of Object.entries({ Passed: "passed", "As recorded": "step 5 of 9" })) {
    await code.command("trajlint: Set Outcome...");
    await code.choices.filter({ hasText: choice }).click();
    await expect(code.verdict).toContainText(verdict);
  }

  await code.goToLine(CAUSE);
  await code.applyFix("Add a lesson");
  const lesson = join(code.folder, "CLAUDE.md");
  const preview = page.locator(".bulk-edit-panel");
  await expect(preview).toContainText("CLAUDE.md");
  expect(existsSync(lesson)).toBe(false);
  await preview.locator("input[type=checkbox]").first().check();
  await preview.getByRole("button", { name: "Apply" }).click();
  await expect.poll(() => existsSync(lesson) && readFileSync(lesson, "utf8")).toContain("line numbers");
});

test("the example opens, and settings apply at once", async ({ code }) => {
  await code.launch(code.write("notes.txt", "notes"));
  await code.command("trajlint: Open the Example Run");
  await expect(code.editor).toContainText("7 Bash");
  await expect(code.editor.locator(".codelens-decoration").first()).toBeVisible();

  const change = (settings: object) => code.write(code.server.machineSettings, JSON.stringify(settings));
  change({ "trajlint.inlayHints": false });
  await expect(code.editor).not.toContainText("7 Bash");
  change({ "trajlint.path": "/no/such/trajlint" });
  await expect(code.notifications.filter({ hasText: "cannot run /no/such/trajlint" })).toBeVisible();
  await expect(code.verdict).toBeHidden();
  change({});
  await expect(code.verdict).toContainText("step 5 of 9");
});
