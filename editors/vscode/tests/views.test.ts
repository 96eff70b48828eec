// The transcript, the flow view, the outline and the side view.
import { expect } from "@playwright/test";
import { CAUSE, fixture, SYMPTOM, test } from "./workbench";

test("the transcript has diagnostics, jumps, an outline and a way back", async ({ code, page }) => {
  await code.open(fixture(), "a run [1] é.jsonl");
  await code.goToLine(SYMPTOM);
  await page.keyboard.press("Control+k");
  await page.keyboard.press("j");
  await code.inTranscript();
  await expect(code.editor).toContainText("AttributeError: 'Pool' object has no attribute 'close'");
  await expect(code.editor).toHaveAttribute("data-mode-id", "trajlint-transcript");
  await expect(code.editor.locator(".squiggly-info").first()).toBeVisible();

  const before = await code.cursor.innerText();
  await page.keyboard.press("F12");
  await expect(code.cursor).not.toHaveText(before);
  await code.command("trajlint: Show Raw Record");
  await expect(code.tab).toContainText(".jsonl");
  await expect(code.cursor).toContainText(`Ln ${CAUSE},`);

  await code.command("trajlint: Show Transcript");
  await code.inTranscript();
  await code.command("Go to Symbol in Editor...");
  await code.choices.filter({ hasText: "4 Edit" }).click();
  await code.command("trajlint: Show Raw Record");
  await expect(code.cursor).toContainText("Ln 10,");
});

test("a click or a key in the flow view goes to the step", async ({ code, page }) => {
  await code.open();
  await code.command("trajlint: Show Flow");
  const transcript = page.locator('.editor-instance[data-mode-id="trajlint-transcript"]');
  await code.flow.locator('[data-step="9"]:visible').first().click();
  await expect(transcript).toContainText("Step 9");
  await expect(code.flow.locator("#step-9")).toBeInViewport();
  await code.flow.locator('[data-step="9"]:visible').first().press("Home");
  await page.keyboard.press("Enter");
  await expect(transcript).toContainText("I'll start by reading the pool.");
});

test("the panel has the whole run, and keeps the reader's place as the log grows", async ({ code, page }) => {
  const lines = fixture().split(/(?<=\n)/);
  await code.open(lines.slice(0, SYMPTOM).join(""));
  await code.command("trajlint: Show Flow");
  await code.flow.locator("#step-2 .subject").click();
  await expect(code.flow.locator("#step-2 .result")).toBeVisible();
  await code.flow.locator("#find").fill("1 failed");
  await expect(code.flow.locator("#step-7 .result")).toBeInViewport();

  await code.notices(code.write("run.jsonl", fixture()), code.flow.locator("body"), "step 5 of 9");
  await expect(code.flow.locator("#step-9")).toBeAttached();
  await expect(code.flow.locator("#step-7")).toBeInViewport();
  await expect(code.flow.locator("#step-2")).toHaveAttribute("open");

  await code.flow.locator("#step-4 .to-editor").click();
  await expect(code.flow.locator("#step-4 .added .code-keyword").first()).toBeVisible();
  await expect(page.locator('.editor-instance[data-mode-id="trajlint-transcript"]')).toContainText("Step 4");
});

test("two runs are compared step by step, and recent runs are listed", async ({ code, page }) => {
  await page.setViewportSize({ width: 1280, height: 2200 });
  code.writeAgentLog("first.jsonl", fixture());
  await code.open(fixture().replace("Pool.acquire() blocks", "Second try: it blocks").replace("22,24d", "26,28d"));
  await code.command("trajlint: Compare with Another Run...");
  await code.choices.filter({ hasText: "Pool.acquire() blocks" }).click();
  await expect(code.editor).toContainText("The runs part at step 5.");
  await expect(code.editor).toContainText("4 4 Edit src/pool.py");
  await expect(code.editor).toContainText("src/pool.py, in B");
  await code.editor.locator(".view-line", { hasText: "22,24d" }).first().click();
  await page.keyboard.press("Enter");
  await code.inTranscript();
  await expect(code.editor).toContainText("$ sed -i '22,24d' src/pool.py");
  await code.command("View: Close All Editors");

  await page.getByRole("tab", { name: "trajlint", exact: true }).click();
  await page.locator(".sidebar .monaco-list-row", { hasText: "step 5 of 9" }).click();
  await expect(code.tab).toContainText("Pool.acquire blocks");
});

test("the user picks one of many runs", async ({ code }) => {
  const call = { id: "1", type: "function", function: { name: "bash", arguments: '{"command": "ls"}' } };
  const chat = (task: string) =>
    JSON.stringify({
      messages: [
        { role: "user", content: task },
        { role: "assistant", content: `Done: ${task}`, tool_calls: [call] },
      ],
    });
  await code.open(["Sort the list", "Count the words"].map(chat).join("\n"));
  await expect(code.verdict).toContainText("2 runs");
  await code.command("trajlint: Show Transcript");
  await code.choices.filter({ hasText: "Count the words" }).click();
  await expect(code.editor).toContainText("Done: Count the words");
});

test("markup in a trace stays text", async ({ code, page }) => {
  const live = "a:has-text('PLANTED'), b:has-text('PLANTED'), img[src], [data-href^='command:workbench']";
  await code.open(fixture("planted-markup.jsonl"));
  await code.goToLine(4);
  const hover = await code.hover("<b>PLANTED</b>");
  await expect(hover.locator("a[data-href*='terminal.new'], b, img")).toHaveCount(0);

  await code.command("trajlint: Show Transcript");
  await code.inTranscript();
  await expect(code.editor).toContainText("Step 2");
  await expect(code.editor).toContainText("<b>PLANTED</b>");
  await code.command("trajlint: Show Flow");
  await expect(code.flow.locator("body")).toContainText("PLANTED (command:");
  await expect(code.flow.locator(live)).toHaveCount(0);
  await expect(page.locator(".xterm")).toHaveCount(0);
});
