// Bisecting and rewinding.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { answer, FAILURE, MISTAKE, openRegression, trust } from "./regression";
import { fixture, test } from "./workbench";

test("a bisect needs trust, and leads from the failure to the step", async ({ code }) => {
  await openRegression(code);
  await code.goToLine(FAILURE);
  await code.applyFix("Find the step that broke this");
  await expect(code.notifications.filter({ hasText: "a workspace that you trust" })).toBeVisible();

  await trust(code);
  await code.goToLine(FAILURE);
  await code.applyFix("Find the step that broke this");
  await answer(code, "Check to run in a copy");
  await expect(code.notifications.filter({ hasText: "Step 3 broke `python3 test_prices.py`" })).toBeVisible();
  await expect(code.cursor).toContainText(`Ln ${MISTAKE},`);
  await expect(code.verdict).toContainText("step 3 of 7");
});

test("a rewind is previewed, resumes the fork in a terminal and can be undone", async ({ code }) => {
  const agent = '#!/bin/sh\ntail -1 "$2" > "$HOME/told.part"; mv "$HOME/told.part" "$HOME/told"; sleep 600\n';
  chmodSync(code.write(join(code.server.home, "bin/claude"), agent), 0o700);
  const source = () => readFileSync(join(code.folder, "prices.py"), "utf8");
  await openRegression(code);
  await trust(code);
  await code.goToLine(MISTAKE);
  await code.applyFix("Rewind files and agent to before step 3");
  await answer(code, "Your correction for step 3", "Keep the limit.");
  await expect(code.editor).toContainText("+    return 0 if amount >= FREE_FROM else 5");
  expect(source()).toBe(fixture("regression/prices.py"));
  await code.choices.filter({ hasText: "Apply" }).click();
  await expect(code.notifications.filter({ hasText: "Rewound 1 file to before step 3" })).toBeVisible();
  expect(source()).toContain("amount >= FREE_FROM");
  const told = join(code.server.home, "told");
  await expect.poll(() => existsSync(told)).toBe(true);
  expect(readFileSync(told, "utf8")).toContain("[trajlint fork] Keep the limit.");

  await code.command("trajlint: Undo the Last Rewind...");
  await code.choices.filter({ hasText: "Apply" }).click();
  await expect.poll(source).toBe(fixture("regression/prices.py"));
});
