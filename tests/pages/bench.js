// Times sorting and searching in a report on 5,000 runs, up to the next painted frame. It fails at 200 ms.
// The argument, if there is one, is a report to use in place of a generated one.
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { trial } from "./logs.js";
import { browsers, folder, trajlint } from "./support.js";

const LIMIT = 200;

function generated() {
  for (let run = 0; run < 5000; run++) trial(`runs/model-${run % 5}`, `task-${Math.floor(run / 5)}`, run % 3 === 0);
  const { status, stderr } = trajlint("report", "runs", "-o", "report.html");
  if (status !== 0) throw new Error(stderr);
  return join(folder, "report.html");
}

const report = process.argv[2] ?? generated();
console.log(`The report has ${(statSync(report).size / 1e6).toFixed(1)} MB.`);

async function timeActions() {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const set = (name, value) => {
    const control = Object.assign(document.querySelector(`[name=${name}]`), { value });
    control.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const headings = [...document.querySelectorAll("#runs th")];
  const actions = {
    sort: [...headings, ...headings].map((heading) => () => heading.click()),
    search: ["t", "task-9", "connection refused", "no such words", ""].map((text) => () => set("q", text)),
    filter: ["failed", "passed", ""].map((outcome) => () => set("outcome", outcome)),
  };
  document.querySelector("#runs").scrollIntoView();
  const slowest = {};
  for (const [kind, steps] of Object.entries(actions)) {
    for (const act of steps) {
      await painted();
      const start = performance.now();
      act();
      await painted();
      slowest[kind] = Math.max(slowest[kind] ?? 0, Math.round(performance.now() - start));
    }
  }
  return slowest;
}

for (const [name, { launch, options }] of Object.entries(browsers)) {
  const browser = await launch();
  const page = await browser.newPage(options);
  const start = performance.now();
  await page.goto(pathToFileURL(report).href);
  await page.waitForSelector(".filters.ready");
  const load = Math.round(performance.now() - start);
  const slowest = await page.evaluate(timeActions);
  console.log(`${name}: loaded in ${load} ms; the slowest, in ms:`, slowest);
  if (Object.values(slowest).some((time) => time >= LIMIT)) process.exitCode = 1;
  await browser.close();
}
