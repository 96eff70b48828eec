import { expect } from "@playwright/test";
import { fixture, test, type Workbench } from "./workbench";

/** The session's log, where the agent keeps it, and the file that it left, with a line of the user's on top. */
async function openMoney(code: Workbench): Promise<void> {
  code.writeAgentLog("session.jsonl", fixture("session.jsonl"));
  await code.launch(code.write("money/money.go", `// Mine.\n${fixture("shop/money/money.go")}`));
}

test("a line of code leads to the step that wrote it, and the user's own to none", async ({ code, page }) => {
  await openMoney(code);
  await code.command("trajlint: Blame This Line");
  await expect(code.notifications).toHaveText("No log shows an agent writing this line.");
  await code.goToLine(15);
  await code.command("trajlint: Blame This Line");
  await expect(code.tooltip).toContainText("Request 4: Show the euro sign");
  await expect(page.locator(".editor-group-container:not(.active) .editor-instance")).toContainText("Step 20");
  await expect(code.tab).toContainText("money.go");
});

test("a search leads to a step, and that to its request's changes and to a file as it stood", async ({
  code,
  page,
}) => {
  await openMoney(code);
  await code.command("trajlint: Search Sessions...");
  await expect(code.choices.first()).toContainText("incidents");
  await page.keyboard.type("undefined in:errors");
  await code.choices.filter({ hasText: "step 12 error" }).click();
  await code.inTranscript();
  await expect(code.editor).toContainText("undefined: money.Format");

  await code.command("trajlint: Show Changes of This Request");
  await expect(code.tab).toContainText("Changes of request 2");
  await expect(page.locator(".multiDiffEditor")).toContainText("taxRate");
  await code.command("View: Close Editor");

  await code.command("trajlint: Show a File at This Step...");
  await code.choices.filter({ hasText: "money/money.go" }).click();
  await expect(code.tab).toContainText("money.go after step 12 ↔ now");
  await expect(code.editor.locator(".editor.original")).toContainText('"%d.%02d"');
  await expect(code.editor.locator(".editor.modified")).toContainText("Mine.");
});
