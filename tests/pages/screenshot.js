// Remakes docs/images/report.png.
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { browsers, fixture, folder, trajlint, write } from "./support.js";

write("run.jsonl", fixture("stale-edit.jsonl"));
trajlint("report", "run.jsonl", "-o", "run.html");
const browser = await browsers.Chromium.launch();
const page = await browser.newPage({ offline: true, viewport: { width: 1160, height: 800 } });
await page.goto(pathToFileURL(join(folder, "run.html")).href);
const { y, height } = await page.locator("#fixes").boundingBox();
const path = fileURLToPath(new URL("../../docs/images/report.png", import.meta.url));
await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width: 1160, height: y + height + 24 } });
await browser.close();
