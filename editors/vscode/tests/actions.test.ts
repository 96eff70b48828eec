// What changes a verdict or a file, and the extension's own set-up.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { CAUSE, fixture, test } from "./workbench";

test("a stored key reaches the model, and the investigation can be cancelled", async ({ code, page }) => {
  const requests: { key?: string; closed: boolean }[] = [];
  const silentModel = createServer((request, response) => {
    const seen = { key: request.headers.authorization, closed: false };
    response.on("close", () => (seen.closed = true));
    requests.push(seen);
  });
  await once(silentModel.listen(0, "127.0.0.1").unref(), "listening");

  await code.open();
  const url = `http://127.0.0.1:${(silentModel.address() as AddressInfo).port}`;
  const settings = `[model]\nbase-url = "${url}"\nname = "mock"\napi-key-env = "OPENAI_API_KEY"`;
  code.write(join(code.server.home, "trajlint/trajlint.toml"), settings);
  await code.command("trajlint: Set the Model's API Key...");
  await code.choices.filter({ hasText: "OPENAI_API_KEY" }).click();
  await page.locator(".quick-input-box input[type=password]").fill("made-up-key");
  await page.keyboard.press("Enter");
  await expect(code.notifications.filter({ hasText: "OPENAI_API_KEY is stored" })).toBeVisible();
  expect(requests).toEqual([]);

  await code.command("trajlint: Ask a Model Why the Run Failed");
  await expect.poll(() => requests).toEqual([{ key: "Bearer made-up-key", closed: false }]);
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
  await expect(code.editor).toContainText("+## Lessons from failed runs");
  expect(existsSync(lesson)).toBe(false);
  await code.choices.filter({ hasText: "Apply" }).click();
  await expect(code.notifications.filter({ hasText: "The agent will read the lesson" })).toBeVisible();
  expect(readFileSync(lesson, "utf8")).toContain("line numbers");
  await expect(code.tab).toContainText("CLAUDE.md");

  await page.getByRole("treeitem", { name: "run.jsonl" }).first().dblclick();
  await expect(code.tab).toContainText("run.jsonl");
  await code.goToLine(CAUSE);
  await code.quickFix("Fork before step 5");
  await expect(page.locator(".action-widget .monaco-list-row", { hasText: "Add a lesson" })).toHaveCount(0);
});

test("an undo leaves unsaved work alone, and is saved when it is reported", async ({ code, page }) => {
  const before = "RETRIES = 3\nPORT = 8080\nTIMEOUT = 60\n";
  const call = (name: string, input: object, output: string) => [
    { role: "assistant", content: [{ type: "tool_use", id: name, name, input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: name, content: output }] },
  ];
  const run = [
    { role: "user", content: "Tidy up limits.py." },
    ...call("Bash", { command: "cat limits.py" }, before),
    ...call("Edit", { file_path: "limits.py", old_string: "= 60", new_string: "= 6" }, "ok"),
  ];
  const after = before.replace("= 60", "= 6");
  const source = code.write("limits.py", after);
  await code.open(run.map((record) => `${JSON.stringify(record)}\n`).join(""));
  const undo = async () => {
    await page.locator(".tab", { hasText: "run.jsonl" }).dblclick();
    await code.goToLine(4);
    await code.applyFix("Undo the edit of step 2");
  };

  await page.getByRole("treeitem", { name: "limits.py" }).first().dblclick();
  await expect(code.editor).toContainText("RETRIES");
  await code.goToLine(1);
  await page.keyboard.type("# mine\n");
  await undo();
  await expect(code.notifications.filter({ hasText: "unsaved changes" })).toBeVisible();
  expect(readFileSync(source, "utf8")).toBe(after);

  await code.command("File: Save All Files");
  await expect.poll(() => readFileSync(source, "utf8")).toBe(`# mine\n${after}`);
  await undo();
  await expect(code.editor).toContainText("+TIMEOUT = 60");
  await code.choices.filter({ hasText: "Apply" }).click();
  await expect(code.notifications.filter({ hasText: "Took back the edit of step 2" })).toBeVisible();
  expect(readFileSync(source, "utf8")).toBe(`# mine\n${before}`);
  await expect(code.tab).toContainText("limits.py");
  await expect(code.editor).toContainText("TIMEOUT = 60");
});

test("a repair is previewed, and keeps the original", async ({ code }) => {
  const damaged = fixture().replace("\n", "\nnpm warn deprecated\n");
  const log = join(code.folder, "run.jsonl");
  await code.open(damaged);
  for (const answer of ["Cancel", "Apply"]) {
    await expect(code.tab).toContainText("run.jsonl");
    await code.goToLine(2);
    await code.applyFix("Repair the log");
    await expect(code.editor).toContainText("-npm warn deprecated");
    expect([readFileSync(log, "utf8"), existsSync(`${log}.bak`)]).toEqual([damaged, false]);
    await code.choices.filter({ hasText: answer }).click();
  }
  await expect(code.notifications.filter({ hasText: "Repaired" })).toBeVisible();
  expect([readFileSync(log, "utf8"), readFileSync(`${log}.bak`, "utf8")]).toEqual([fixture(), damaged]);
  await expect(code.editor).not.toContainText("npm warn");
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
