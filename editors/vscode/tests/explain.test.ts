// From a failed run to a model's explanation, with the scripted provider of `provider/`.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { fixture, test, type Workbench } from "./workbench";

const RUN = fixture("unexplained.json");
const ANSWER = fixture("unexplained.answer.txt");

/** Returns what the model has been sent since. */
function script(code: Workbench, text: string): () => string[] {
  code.write(join(code.server.home, "model/script"), text);
  const events = code.write(join(code.server.home, "model/events"), "");
  const lines = () => readFileSync(events, "utf8").split("\n").slice(0, -1);
  return () => lines().map((line) => JSON.parse(line));
}

function settings(code: Workbench): string {
  const path = join(code.server.home, "trajlint/trajlint.toml");
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

test("a new user gets an explanation in two actions, applies it and takes it back", async ({ code, page }) => {
  const sent = script(code, ANSWER);
  const limits = code.write("limits.py", "TIMEOUT = 100\n");
  await code.open(RUN, "run.json");
  await expect(code.verdict).toContainText("does not show why");

  await code.editor.locator(".codelens-decoration a", { hasText: "Explain with a model" }).first().click();
  await expect(page.locator(".quick-input-box input")).toHaveAttribute("placeholder", /Sends the prompts, steps/);
  expect(sent()).toEqual([]);
  await code.choices.filter({ hasText: "Scripted One" }).click();
  await expect(code.verdict).toContainText("likely cause at step 2");
  expect(sent()).toEqual([expect.stringContaining("Raise the timeout to ten minutes")]);
  expect(settings(code)).toContain('editor-model = "scripted/one"');

  await expect(code.editor.locator(".codelens-decoration a", { hasText: "Take back" })).toBeVisible();
  await code.command("trajlint: Go to Decisive Step");
  await code.hover("Ten minutes are 600 seconds");
  await page.keyboard.press("Escape");
  await code.applyFix("as Scripted One proposes");
  await expect(code.editor).toContainText("+TIMEOUT = 600");
  await code.choices.filter({ hasText: "Apply" }).click();
  await expect.poll(() => readFileSync(limits, "utf8")).toBe("TIMEOUT = 600\n");

  await expect(code.tab).toContainText("limits.py");
  await page.locator(".tab", { hasText: "run.json" }).click();
  await code.command("trajlint: Take Back the Model's Answer");
  await expect(code.verdict).toContainText("does not show why");
  expect(sent()).toHaveLength(1);
});

test("a refusal sends nothing, and one click cancels", async ({ code, page }) => {
  let sent = script(code, ANSWER);
  await code.open(RUN, "run.json");
  await page.keyboard.press("Control+k");
  await page.keyboard.press("y");
  await expect(code.choices.filter({ hasText: "Scripted One" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(code.choices).toHaveCount(0);

  // It asks again, so the first command has ended.
  await code.command("trajlint: Explain with a Model");
  await expect(code.choices.filter({ hasText: "Scripted One" })).toBeVisible();
  expect([sent(), settings(code)]).toEqual([[], ""]);
  sent = script(code, "refuse");
  await code.choices.filter({ hasText: "Scripted One" }).click();
  await expect(code.notifications.filter({ hasText: "not allowed to use it" })).toBeVisible();

  sent = script(code, "hang");
  await code.command("trajlint: Explain with a Model");
  await expect.poll(sent).toHaveLength(1);
  await page.getByRole("button", { name: "Cancel" }).click();
  // While a question is under way, the same one is not asked.
  script(code, ANSWER);
  await code.command("trajlint: Explain with a Model");
  await expect(code.verdict).toContainText("likely cause at step 2");
});

test("an endpoint is set up on first use, and a question about an incident is answered", async ({ code, page }) => {
  const keys: (string | undefined)[] = [];
  const content = JSON.stringify({ answer: "The edit lost a method.", quotes: [{ step: 7, quote: "pytest" }] });
  const endpoint = createServer((request, response) => {
    keys.push(request.headers.authorization);
    response.end(JSON.stringify({ choices: [{ finish_reason: "stop", message: { content } }] }));
  });
  await once(endpoint.listen(0, "127.0.0.1").unref(), "listening");

  await code.open();
  await code.command("trajlint: Show Incidents");
  const incident = code.incidents.locator(".monaco-list-row", { hasText: "7: " }).first();
  await incident.hover();
  await incident.getByRole("button", { name: "Explain with a Model" }).click();
  await code.choices.filter({ hasText: "An endpoint and key" }).click();
  const address = `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}`;
  const answers = { address, "model's name": "mock", "environment variable": "MOCK_KEY", MOCK_KEY: "made-up-key" };
  for (const [question, answer] of Object.entries(answers)) {
    await expect(page.locator(".quick-input-title")).toContainText(question);
    await page.locator(".quick-input-box input").fill(answer);
    await page.keyboard.press("Enter");
  }
  await expect(code.notifications.filter({ hasText: "says mock: The edit lost a method." })).toBeVisible();
  expect(keys).toEqual(["Bearer made-up-key"]);
  expect(settings(code)).not.toContain("made-up-key");
});
