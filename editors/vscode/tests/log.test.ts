// The raw log.
import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { CAUSE, fixture, SYMPTOM, test } from "./workbench";

test("from the symptom to the cause to a fork, in an untrusted workspace", async ({ code, page }) => {
  code.write(".vscode/settings.json", JSON.stringify({ "trajlint.path": "/no/such/program" }));
  await code.open();
  await expect(page.locator(".statusbar")).toContainText("Restricted Mode");
  await expect(code.verdict).toContainText("step 5 of 9");
  await expect(code.editor.locator(".squiggly-error, .squiggly-warning").first()).toBeVisible();
  await expect(code.editor.locator(".codelens-decoration").first()).toContainText("step 5 of 9");
  await expect(async () => {
    await page.mouse.move(0, 0);
    await code.editor.getByText(/^7.Bash/).hover();
    await expect(code.tooltip).toContainText("Step 7", { timeout: 10_000 });
  }).toPass();

  await code.goToLine(SYMPTOM);
  await code.hover("FAILED tests/test_pool.py::test_close");
  await page.keyboard.press("Escape");
  await page.keyboard.press("F12");
  await expect(code.cursor).toContainText(`Ln ${CAUSE},`);

  await code.applyFix("Fork before step 5");
  const read = (name: string) => readFileSync(join(code.folder, name), "utf8");
  const forks = () => readdirSync(code.folder).filter((name) => name.endsWith(".jsonl") && name !== "run.jsonl");
  await expect.poll(() => forks().map(read)).toEqual([expect.stringContaining("toolu_01Pool0004")]);
  expect(forks().map(read).join()).not.toContain("toolu_01Pool0005");
  expect(read("run.jsonl")).toBe(fixture());
});

test("a growing log, its transcript and its flow view are followed", async ({ code }) => {
  const lines = fixture().split(/(?<=\n)/);
  // Outside the workspace, as agents' logs are.
  const log = code.writeAgentLog("run.jsonl", lines.slice(0, 9).join(""));
  const append = (from: number, to?: number) => appendFileSync(log, lines.slice(from, to).join(""));
  await code.launch(log);
  await expect(code.verdict).toContainText("in 3 steps");
  append(9, 12);
  await code.notices(log, code.verdict, "in 4 steps");

  await code.command("trajlint: Show Transcript");
  await code.inTranscript();
  const transcript = code.page.locator(".editor-instance").first();
  await code.command("trajlint: Show Flow");
  await expect(code.flow.locator('[data-step="4"]:visible').first()).toBeVisible();
  append(12);
  await expect(code.flow.locator('[data-step="9"]:visible').first()).toBeVisible();
  await expect(transcript).toContainText("step 5 of 9");
});

test("a 60 MB log is diagnosed from the disk", async ({ code }) => {
  await code.open(fixture().replace("5 deletions(-)", `5 deletions(-)${"\\n# padding".repeat(5_500_000)}`));
  expect(statSync(join(code.folder, "run.jsonl")).size).toBeGreaterThan(60e6);
  await expect(code.verdict).toContainText("step 5 of 9");
  await expect(code.editor.locator(".squiggly-error, .squiggly-warning").first()).toBeVisible();
  await code.command("trajlint: Go to Decisive Step");
  await expect(code.cursor).toContainText(`Ln ${CAUSE},`);
  await code.verdict.click();
  await expect(code.editor).toContainText("Step 5");
});

test("other JSON is left as it was, and any file can be diagnosed on request", async ({ code, page }) => {
  code.write("agent.log", fixture());
  await code.launch(code.write("data.jsonl", '{"name": "a"}\n{"name": "b"}\n'));
  await code.command("trajlint: Diagnose This File");
  await expect(code.notifications).toContainText("trace");
  await expect(code.verdict).toBeHidden();
  await expect(code.editor.locator(".codelens-decoration, [class*=squiggly]")).toHaveCount(0);

  await page.getByRole("treeitem", { name: "agent.log" }).click();
  await expect(code.tab).toContainText("agent.log");
  await code.command("trajlint: Diagnose This File");
  await expect(code.verdict).toContainText("step 5 of 9");
  await code.command("trajlint: Walk the Causal Chain");
  await code.choices.filter({ hasText: "Step 7" }).click();
  await expect(code.editor).toContainText("FAILED tests/test_pool.py");
});
