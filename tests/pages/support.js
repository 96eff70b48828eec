// Runs the binary in TRAJLINT_BINARY in a folder of its own.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "trajlint-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const fixture = (name) => readFileSync(new URL(`../../fixtures/${name}`, import.meta.url), "utf8");

export const launch = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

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
