// The HTML reports in Chromium, with the network off.
import assert from "node:assert/strict";
import { join } from "node:path";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import { fixture, folder, launch, trajlint, write } from "./support.js";

const browser = await launch();
after(() => browser.close());

const KEY = `ghp_${"a1B2".repeat(9)}`;
const BREAKOUT = "</script></style></svg></pre></title><script>document.title=1</script>";
const hostile = fixture("planted-markup.jsonl").replaceAll("[PLANTED](command", `${KEY} ${BREAKOUT} [PLANTED](command`);
const demo = fixture("stale-edit.jsonl");
const chat = (steps) => {
  const turn = (id) => [
    { role: "assistant", tool_calls: [{ id, function: { name: "bash", arguments: `{"command": "cat part_${id}.py"}` } }] },
    { role: "tool", tool_call_id: id, content: "pass" },
  ];
  const turns = Array.from({ length: steps }, (_, index) => turn(`${index}`)).flat();
  return JSON.stringify({ messages: [{ role: "user", content: "Read it all." }, ...turns] });
};
write("demo.jsonl", demo);
write("long.json", chat(500));
write("hostile/'><b>PLANTED.jsonl", hostile);
write("hostile/second.jsonl", hostile);
for (let number = 1; number <= 500; number++) write(`many/${number}.json`, number % 100 ? chat(1 + (number % 7)) : demo);

/** Writes a report and opens it. The test fails if the page asks for anything or logs an error. */
async function open(t, args, options = {}) {
  assert.equal(trajlint("report", ...args, "-o", "report.html").status, 0);
  const url = pathToFileURL(join(folder, "report.html")).href;
  const page = await browser.newPage({ offline: true, ...options });
  const troubles = [];
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(url);
  return page;
}

const visibleRuns = (page) => page.locator("#runs tbody tr:visible a").allTextContents();
const focusedStep = (page) => page.evaluate(() => document.activeElement.dataset.step);

test("500 runs can be filtered, sorted and opened one by one", async (t) => {
  const page = await open(t, ["many"]);
  assert.equal(await page.textContent("#runs output"), "500 of 500 runs");
  await page.selectOption("select[aria-label=Blame]", "agent");
  assert.deepEqual(await visibleRuns(page), ["100.json", "200.json", "300.json", "400.json", "500.json"]);
  await page.click("#runs th >> text=Run");
  await page.click("#runs th >> text=Run");
  await page.click("#runs tbody tr:visible a");
  await page.waitForSelector("dialog .subtitle >> text=500.json");
  assert.equal(await page.locator("dialog .flow:visible .step").count(), 9);
  await page.click("text=Next →");
  await page.waitForSelector("dialog .subtitle >> text=400.json");
  await page.reload();
  await page.waitForSelector("dialog .subtitle >> text=400.json");
  await page.keyboard.press("Escape");
  await page.waitForURL((url) => !url.hash);
  await page.selectOption("select[aria-label=Blame]", "");
  await page.fill("input", "49 JSON verdict");
  await page.click("#runs th >> text=Steps");
  assert.deepEqual((await visibleRuns(page)).slice(0, 2), ["349.json", "496.json"]);
});

test("the flow picture works by keyboard and leads to the transcript", async (t) => {
  const page = await open(t, ["demo.jsonl"]);
  await page.focus(".flow:visible [data-step='1']");
  await page.keyboard.press("ArrowRight");
  assert.equal(await focusedStep(page), "2");
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowUp");
  assert.ok(await page.evaluate(() => document.activeElement.querySelector(".card")));
  await page.keyboard.press("Home");
  assert.equal(await page.getAttribute("#step-1", "open"), null);
  await page.keyboard.press("Enter");
  assert.equal(await page.getAttribute("#step-1", "open"), "");
});

test("trace text stays text, and secrets stay out", async (t) => {
  for (const path of ["hostile", "hostile/'><b>PLANTED.jsonl"]) {
    const page = await open(t, [path]);
    if (path === "hostile") {
      await page.click("#runs tbody a");
      await page.waitForSelector("dialog h1");
    }
    const text = await page.textContent(path === "hostile" ? "dialog" : "main");
    assert.ok(text.includes("</script></style>"), path);
    assert.doesNotMatch(text, /ghp_/);
    const planted = "img, b:text-is('PLANTED'), a:not([href^='#']), [onerror], main script, dialog script";
    assert.equal(await page.locator(planted).count(), 0);
    assert.notEqual(await page.title(), "1");
  }
});

test("the theme follows the system, and the button goes against it", async (t) => {
  const page = await open(t, ["demo.jsonl"], { colorScheme: "dark" });
  const isLight = async (selector, property) =>
    (await page.$eval(selector, (it, name) => getComputedStyle(it)[name], property)).match(/\d+/)[0] > 128;
  assert.deepEqual([await isLight("body", "backgroundColor"), await isLight(".flow", "fill")], [false, true]);
  await page.click("#theme");
  assert.deepEqual([await isLight("body", "backgroundColor"), await isLight(".flow", "fill")], [true, false]);
});

test("nothing sticks out of the page or the picture, on a phone or a desk", async (t) => {
  for (const path of ["demo.jsonl", "long.json", "hostile", "hostile/second.jsonl"]) {
    const page = await open(t, [path]);
    for (const width of [360, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${path} at ${width}`);
      const outside = await page.$$eval(".flow text", (texts) => {
        const right = (element) => element.getBoundingClientRect().right;
        return texts.filter((text) => right(text) > right(text.closest("svg"))).length;
      });
      assert.equal(outside, 0, `${path} at ${width}`);
    }
  }
});
