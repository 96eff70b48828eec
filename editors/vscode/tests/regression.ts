// The run in fixtures/regression, in the project that it left.
import { expect } from "@playwright/test";
import { fixture, type Workbench } from "./workbench";

/** In the run: the edit that breaks the test, and the test's output. */
export const MISTAKE = 6;
export const FAILURE = 13;

export async function openRegression(code: Workbench): Promise<void> {
  for (const name of ["prices.py", "test_prices.py"]) code.write(name, fixture(`regression/${name}`));
  await code.open(fixture("regression/run.jsonl"));
}

export async function trust(code: Workbench): Promise<void> {
  await code.command("Workspaces: Manage Workspace Trust");
  await code.page
    .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust\b/ })
    .first()
    .click();
  await expect(code.page.locator(".workspace-trust-editor")).toContainText("You trust this folder");
  // It is a modal editor, which a click beside it closes.
  await code.page.locator(".monaco-modal-editor-block").click({ position: { x: 5, y: 200 } });
  await code.page.locator(".tab", { hasText: "run.jsonl" }).click();
  await expect(code.verdict).toBeVisible();
}

/** Answers the input box with this title, with its own suggestion if there is no `text`. */
export async function answer(code: Workbench, title: string, text?: string): Promise<void> {
  await expect(code.page.locator(".quick-input-title")).toContainText(title);
  if (text) await code.page.locator(".quick-input-box input").fill(text);
  await code.page.keyboard.press("Enter");
}
