// Runs the binary in TRAJLINT_BINARY in a folder of its own.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium, firefox } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "trajlint-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const fixture = (name) => readFileSync(new URL(`../../fixtures/${name}`, import.meta.url), "utf8");

// Each as a system with a dark theme has it. Firefox is driven over WebDriver BiDi, so it needs no patched build.
// playwright-core is pinned, since 1.66 sends an emulation command that Firefox ESR does not know.
export const browsers = {
  Chromium: {
    launch: () => chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] }),
    options: { offline: true, colorScheme: "dark" },
  },
  Firefox: {
    launch: () =>
      firefox.launch({
        channel: "moz-firefox",
        executablePath: process.env.FIREFOX,
        firefoxUserPrefs: { "layout.css.prefers-color-scheme.content-override": 0 },
      }),
    options: { offline: true },
  },
};

export function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

export function trajlint(...args) {
  const env = { ...process.env, TRAJLINT_HOME: join(folder, "home") };
  const result = spawnSync(process.env.TRAJLINT_BINARY, args, { cwd: folder, env, encoding: "utf8" });
  if (result.error) throw result.error;
  return result;
}
