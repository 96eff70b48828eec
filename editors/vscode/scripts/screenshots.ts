// Takes the pictures in docs/images from the real editors: .ci/editors screenshots
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { CAUSE, fixture, SYMPTOM, test } from "../tests/workbench";
import { Neovim } from "./neovim";

const image = (name: string) => join(__dirname, "../../../docs/images", `${name}.png`);
const LOG = "stale-edit.jsonl";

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
  await code.flow.locator('[data-step="5"]').first().click();
  await expect(page.locator('[data-mode-id="trajlint-transcript"] .codelens-decoration:visible').first()).toBeVisible();
  await settle(page);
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

test("Neovim", async ({ code, page }) => {
  code.write(LOG, fixture());
  const neovim = new Neovim(code.folder, LOG, "dark");
  try {
    await neovim.shows("step 5 of 9");
    neovim.press(`${SYMPTOM}G`, ":Trajlint", "Enter", ":Trajlint cause", "Enter", ":Trajlint chain", "Enter");
    await neovim.shows(/Fork before[\s\S]*Causal chain/);
    await neovim.photograph(page, image("neovim"));
  } finally {
    neovim.quit();
  }
});
