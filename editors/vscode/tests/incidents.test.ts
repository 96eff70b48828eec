// From the view of a session's incidents to a failing test, to the edit that caused it, to a fix.
import { appendFileSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { fixture, test } from "./workbench";

const SESSION = fixture("session.jsonl");

test("from the incidents of a raw log to a failing test, its cause and a fork", async ({ code, page }) => {
  await code.open(SESSION);
  await expect(code.verdict).toContainText("5 incidents");
  await code.verdict.click();
  const row = (text: string) => code.incidents.getByRole("treeitem").filter({ hasText: text });
  await expect(row("TestPercent").locator(".codicon-pass")).toBeVisible();
  await expect(row("the user objected").locator(".codicon-comment")).toBeVisible();
  await expect(row("TestDisplay").locator(".codicon-error")).toBeVisible();

  await row("Cause: step 10").click();
  await expect(code.cursor).toContainText("Ln 24,");
  await row("TestPercent").click();
  await expect(code.cursor).toContainText("Ln 16,");
  await code.hover("by step 4");
  await page.keyboard.press("Escape");
  await page.keyboard.press("F12");
  await expect(code.cursor).toContainText("Ln 10,");

  await code.applyFix("Fork before step 4");
  const forks = () => readdirSync(code.folder).filter((name) => name.endsWith(".jsonl") && name !== "run.jsonl");
  const read = (name: string) => readFileSync(join(code.folder, name), "utf8");
  await expect.poll(() => forks().map(read)).toEqual([expect.stringContaining("`TestPercent` failed")]);
});

test("from the incidents of a transcript to a failing test, its cause and an undo", async ({ code, page }) => {
  code.write("money/money.go", fixture("shop/money/money.go"));
  await code.open(SESSION);
  await code.command("trajlint: Show Transcript");
  await code.inTranscript();
  await code.editor.locator(".codelens-decoration").getByText("Incidents", { exact: true }).click();
  await expect(code.incidents).toContainText((await code.tab.innerText()).trim());
  await code.incidents.getByRole("treeitem").filter({ hasText: "TestDisplay" }).click();
  await expect(code.editor).toContainText("Step 23");
  const symptom = await code.cursor.innerText();
  await page.keyboard.press("F12");
  await expect(code.cursor).not.toHaveText(symptom);
  await expect(code.editor).toContainText("Step 20");

  await page.keyboard.press("Control+.");
  await code.choices.filter({ hasText: "Undo the edit of step 20" }).click();
  await code.choices.filter({ hasText: "Apply" }).click();
  await expect(code.tab).toContainText("money.go");
  await expect(code.editor).toContainText('"%d.%02d"');
  await expect(code.incidents).toContainText("TestDisplay");
});

test("beside a decisive step, the status bar counts the incidents", async ({ code }) => {
  await code.open();
  await expect(code.incidentCount).toHaveText("1 incident");
  await code.incidentCount.click();
  await expect(code.incidents).toContainText("Cause: step 5");
});

test("the view starts empty, follows the log as it grows, and shows markup as text", async ({ code }) => {
  const planted = "$(bug) [PLANTED](command:undo)";
  const lines = SESSION.replace("no such file", () => planted).split(/(?<=\n)/);
  const log = code.write("run.jsonl", lines.slice(0, 3).join(""));
  await code.launch(log);
  await code.command("trajlint: Show Incidents");
  await expect(code.incidents).toContainText("This run shows no failed check");

  appendFileSync(log, lines.slice(3, 16).join(""));
  // VS Code may not be watching the folder yet, and then learns of the change with the next one.
  const failure = code.incidents.getByRole("treeitem").filter({ hasText: "TestPercent" });
  await expect(async () => {
    utimesSync(log, new Date(), new Date());
    await expect(failure.locator(".codicon-error")).toBeVisible({ timeout: 2000 });
  }).toPass();
  await expect(code.incidents).toContainText(planted);
  await expect(code.incidents.locator(".codicon-bug, a[data-href]")).toHaveCount(0);
  appendFileSync(log, lines.slice(16, 21).join(""));
  await expect(failure.locator(".codicon-pass")).toBeVisible();

  await code.command("View: Close All Editors");
  await expect(code.incidents).toContainText("Open an agent's log");
});
