// Reading a run from start to end: the transcript's text, its place, and what outlives a reload.
import { appendFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { CAUSE, fixture, test, type Workbench } from "./workbench";

function jsonLines(...records: object[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

function shell(id: string, command: string, output: string, said: object[] = []): object[] {
  return [
    { role: "assistant", content: [...said, { type: "tool_use", id, name: "Bash", input: { command } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output }] },
  ];
}

function numbered(word: string, count: number): string {
  return Array.from({ length: count }, (_, index) => `${word} ${index + 1}.`).join("\n");
}

async function openTranscript(code: Workbench, log: string): Promise<void> {
  await code.launch(log);
  await expect(code.verdict).toBeVisible();
  await code.command("trajlint: Show Transcript");
  await code.inTranscript();
}

const line = (code: Workbench, text: string) => code.editor.locator(".view-line", { hasText: text });

test("prose is styled, not marked up or cut, and what is left out opens in place", async ({ code, page }) => {
  const request = "Tidy the pool\n\n### Goal\n\nKeep **all** of __init__.py, see https://example.com/a";
  const thought = [
    { type: "thinking", thinking: "Count them." },
    { type: "text", text: " \n" },
  ];
  const long = `${"word ".repeat(120)}the very end`;
  const run = [
    { role: "user", content: request },
    ...shell("1", "echo", long, thought),
    ...shell("2", "seq 60", numbered("first", 60)),
    ...shell("3", "seq 70", numbered("second", 70)),
  ];
  await page.setViewportSize({ width: 1280, height: 2800 });
  await openTranscript(code, code.write("run.jsonl", jsonLines(...run)));
  await expect(code.tab).toContainText("Tidy the pool");
  await expect(line(code, "Keep all of __init__.py").last().locator(".mtkb")).toHaveText("all");
  await expect(code.editor).toContainText("the very end");
  await expect(code.editor.locator(".view-lines")).not.toContainText(/\*\*|```|\\_|Says|###/);

  await line(code, "20 lines left out").click({ position: { x: 30, y: 8 } });
  await expect(line(code, "first 30.")).toBeVisible();
  await expect(line(code, "second 35.")).toHaveCount(0);
  await line(code, "second 20.").click();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(line(code, "second 21.")).toBeVisible();
  await expect(code.editor.locator(".detected-link")).toHaveCount(0);

  await page.keyboard.press("Control+.");
  await code.choices.filter({ hasText: "Shorten long text again" }).click();
  await expect(line(code, "left out")).toHaveCount(2);
  await code.command("trajlint: Show All That Is Left Out");
  await expect(line(code, "left out")).toHaveCount(0);
});

test("the reader's place is kept while the log grows, also behind another tab", async ({ code, page }) => {
  const steps = [1, 2, 3, 4, 5, 6].flatMap((step) => shell(`${step}`, `./part${step}`, numbered(`part${step}`, 30)));
  const log = code.write("run.jsonl", jsonLines({ role: "user", content: "Run the parts" }, ...steps));
  const fail = async (name: string, verdict: string) => {
    const output = `FAILED test_${name}.py::test_${name} - KeyError: '${name}'\n1 failed in 0.1s`;
    appendFileSync(log, jsonLines(...shell(name, `pytest test_${name}.py`, output)));
    await code.notices(log, code.verdict, verdict);
  };
  await openTranscript(code, log);
  await code.goToLine(100);
  const current = async () => {
    const top = (await code.editor.locator(".cursor").first().boundingBox())?.y;
    for (const each of await line(code, "part").all()) {
      if ((await each.boundingBox())?.y === top) return { top, text: await each.innerText() };
    }
    return undefined;
  };
  await expect.poll(current).toBeDefined();
  const place = await current();
  const isInPlace = async () => {
    const now = await current();
    expect(now?.text).toBe(place?.text);
    // VS Code scrolls to whole lines only.
    expect(Math.abs((now?.top ?? Infinity) - (place?.top ?? 0))).toBeLessThan(19);
  };

  await fail("a", "7");
  await expect(code.cursor).not.toContainText("Ln 100,");
  await expect(isInPlace).toPass();

  const before = await code.cursor.innerText();
  await page.locator(".tab", { hasText: "run.jsonl" }).click();
  await fail("b", "8");
  await page.locator(".tab", { hasText: "Run the parts" }).click();
  await code.inTranscript();
  await expect(code.cursor).not.toHaveText(before);
  await expect(isInPlace).toPass();
});

test("a transcript, the panel and a set outcome outlive a reload", async ({ code, page }) => {
  await openTranscript(code, code.write("run.jsonl", fixture()));
  await code.command("trajlint: Set Outcome...");
  await code.choices.filter({ hasText: "Passed" }).click();
  await expect(code.editor).toContainText("outcome passed");
  await code.command("trajlint: Show Flow");
  await expect(code.flow.locator("#step-9 .to-editor")).toBeAttached();

  await code.reload();
  await expect(code.flow.locator("#step-9 .to-editor")).toBeAttached();
  await page
    .locator(".tab", { hasText: /^Pool.acquire blocks/ })
    .first()
    .click();
  await code.inTranscript();
  await expect(code.editor).toContainText("outcome passed");
  await page.keyboard.press("Control+.");
  await code.choices.filter({ hasText: "Go back to the recorded outcome" }).click();
  await expect(code.verdict).toContainText("step 5 of 9");
});

test("in a narrow pane the lens's actions, the decisive step and the fork's command are in sight", async ({
  code,
  page,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.setViewportSize({ width: 800, height: 800 });
  await code.open();
  for (const title of ["Transcript", "Incidents", "Flow"]) {
    const action = code.editor.locator(".codelens-decoration").first().getByText(title, { exact: true });
    await expect(action).toBeInViewport({ ratio: 1 });
  }
  await code.goToLine(CAUSE);
  await expect(code.editor.locator(".squiggly-error").first()).toBeVisible();
  const hover = await code.hover("trajlint(decisive-step)");
  await expect(hover.getByText("Step 5 ·")).toBeInViewport({ ratio: 1 });

  await code.applyFix("Fork before step 5");
  const message = code.notifications.filter({ hasText: "claude --resume" });
  await expect(message).toBeVisible();
  expect(await message.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  await page.getByRole("button", { name: "Copy the Command" }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^claude --resume \S+ Continue$/);
});

test("go to definition leads from the verifier's log to the decisive step", async ({ code, page }) => {
  code.write("trial/sessions/run.jsonl", fixture());
  code.write("trial/panes/post-test.txt", "FAILED tests/test_pool.py::test_close\n1 failed in 0.1s\n");
  const results = { task_id: "pool", is_resolved: false, parser_results: { test_close: "failed" } };
  await code.launch(code.write("trial/results.json", JSON.stringify(results)));
  await page.getByRole("treeitem", { name: "panes" }).click();
  await page.getByRole("treeitem", { name: "post-test.txt" }).dblclick();
  await line(code, "test_close").click();
  // The command is listed once the extension has started.
  await code.command("Go to Definition");
  await code.inTranscript();
  await expect(code.editor).toContainText("$ sed -i '22,24d' src/pool.py");

  await page.keyboard.press("Control+End");
  await line(code, "1 failed in 0.1s").click();
  await expect(line(code, "$ sed -i '22,24d'")).toHaveCount(0);
  await page.keyboard.press("F12");
  await expect(code.editor).toContainText("Step 5 · Bash");
});

test("Harbor's stream is a log, though its name ends in .txt", async ({ code }) => {
  await code.open(fixture(), "agent/claude-code.txt");
  await expect(code.verdict).toContainText("5");
});

test("the panel keeps a blank line that follows a fold", async ({ code }) => {
  const output = `${numbered("row", 30)}\n\n${numbered("last", 7)}`;
  await code.open(jsonLines({ role: "user", content: "Count" }, ...shell("1", "./count", output)));
  await code.command("trajlint: Show Flow");
  expect(await code.flow.locator("#step-1 .more + pre").textContent()).toMatch(/^\nlast 1\./);
});
