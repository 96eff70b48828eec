// Takes the pictures in docs/images from the real editors: .ci/editors screenshots
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { answer, FAILURE, openRegression, trust } from "../tests/regression";
import { CAUSE, fixture, test } from "../tests/workbench";
import { Neovim } from "./neovim";

const image = (name: string) => join(__dirname, "../../../docs/images", `${name}.png`);
const LOG = "stale-edit.jsonl";
const SESSION = "session.jsonl";

/** VS Code draws squiggles and its own status items last. */
async function settle(page: Page): Promise<void> {
  await expect(page.locator(".squiggly-error").first()).toBeVisible();
  await expect(page.locator('[id="status.problems"]')).toBeVisible();
}

test("the transcript beside the flow view", async ({ code, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await code.open(fixture(), LOG);
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.command("trajlint: Show Flow");
  await code.flow.locator('[data-step="5"]:visible').first().click();
  await expect(page.locator('[data-mode-id="trajlint-transcript"] .codelens-decoration:visible').first()).toBeVisible();
  await settle(page);
  // The transcript's styles come after its text.
  await expect(page.locator('[data-mode-id="trajlint-transcript"] .mtkb').first()).toBeVisible();
  await page.screenshot({ path: image("vscode-transcript") });
});

test("the raw log, and its fixes", async ({ code, page }) => {
  await code.open(fixture(), LOG);
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.goToLine(CAUSE);
  await settle(page);
  await code.quickFix("Fork before step 5");
  await page.screenshot({ path: image("vscode-log") });
});

test("the incidents beside a transcript", async ({ code, page }) => {
  await code.open(fixture(SESSION), SESSION);
  await code.command("trajlint: Show Transcript");
  await code.inTranscript();
  await code.command("trajlint: Show Incidents");
  await page.getByRole("heading", { name: "Recent Runs" }).click();
  await code.incidents.getByRole("treeitem").filter({ hasText: "go build" }).click();
  await code.hover("Caused by step 10");
  // Off the tab, whose tooltip would show.
  await page.mouse.move(200, 600);
  await expect(page.locator(".workbench-hover")).toBeHidden();
  await page.screenshot({ path: image("vscode-incidents") });
});

test("a bisect, and the preview of a rewind", async ({ code, page }) => {
  await openRegression(code);
  await trust(code);
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.goToLine(FAILURE);
  await code.command("trajlint: Show Transcript");
  await code.inTranscript();
  await code.command("trajlint: Find the Step That Broke a Check...");
  await answer(code, "Check to run");
  await expect(code.notifications.filter({ hasText: "Step 3 broke" })).toBeVisible();
  await settle(page);
  await expect(code.editor).toContainText("Fork before step 3");
  await page.screenshot({ path: image("vscode-bisect") });

  await code.command("Notifications: Clear All Notifications");
  await code.command("trajlint: Rewind Files and Agent...");
  await answer(code, "Your correction", "An order of exactly 50 must still ship free.");
  await expect(code.choices.filter({ hasText: "Apply" })).toBeVisible();
  await page.screenshot({ path: image("vscode-rewind") });
});

test("Neovim", async ({ code, page }) => {
  code.write(SESSION, fixture(SESSION));
  const neovim = new Neovim(code.folder, SESSION, "dark");
  try {
    await neovim.shows("5 incidents in 23 steps");
    neovim.press("Enter", ":Trajlint incidents", "Enter", ":cc 5", "Enter", "zt");
    await neovim.shows(/Step 10[\s\S]*Incidents/);
    await neovim.photograph(page, image("neovim"));
  } finally {
    neovim.quit();
  }
});

test("the step that wrote a line", async ({ code, page }) => {
  code.writeAgentLog(SESSION, fixture(SESSION));
  await code.launch(code.write("money/money.go", fixture("shop/money/money.go")));
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.goToLine(14);
  await code.command("trajlint: Blame This Line");
  await expect(code.tooltip).toContainText("Request 4");
  await expect(page.getByText(/tokens\sin/).first()).toBeVisible();
  await page.screenshot({ path: image("vscode-blame") });
});
