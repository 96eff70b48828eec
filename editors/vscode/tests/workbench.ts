// Using VS Code as a person does: keys, clicks, and what is on the screen.
import { execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { type CodeServer, startCodeServer } from "./codeServer";

/** In the demo run: the first line of step 5, which is the cause, and the failing test's output. */
export const CAUSE = 13;
export const SYMPTOM = 20;

export function fixture(name = "stale-edit.jsonl"): string {
  return readFileSync(join(__dirname, "../../../fixtures", name), "utf8");
}

export class Workbench {
  readonly folder: string;

  constructor(
    readonly page: Page,
    readonly server: CodeServer,
  ) {
    this.folder = join(mkdtempSync(join(server.home, "test-")), "dbpool");
    // It marks the project's root, which fixes write to.
    mkdirSync(join(this.folder, ".git"), { recursive: true });
    // Whatever the test before left.
    rmSync(join(server.home, "trajlint"), { recursive: true, force: true });
    this.write(server.machineSettings, "{}");
  }

  get editor() {
    return this.page.locator(".editor-group-container.active .editor-instance");
  }
  get tab() {
    return this.page.locator(".editor-group-container.active .tab.active");
  }
  get cursor() {
    return this.page.locator('[id="status.editor.selection"]');
  }
  get verdict() {
    return this.page.locator('[id="trajlint.trajlint.verdict"]');
  }
  get incidentCount() {
    return this.page.locator('[id="trajlint.trajlint.incidents"]');
  }
  get incidents() {
    return this.page.locator(".sidebar .pane", { has: this.page.getByRole("heading", { name: "Incidents" }) });
  }
  get choices() {
    return this.page.locator(".quick-input-widget:visible .monaco-list-row");
  }
  get notifications() {
    return this.page.locator(".notification-list-item-message");
  }
  get tooltip() {
    return this.page.locator(".monaco-resizable-hover .monaco-hover:visible");
  }
  get flow() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Writes a file, relative to the project. */
  write(name: string, text: string): string {
    const path = resolve(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  /** Leaves a log where Claude Code keeps this project's. */
  writeAgentLog(name: string, text: string): string {
    return this.write(join(this.server.home, ".claude/projects", this.folder.replace(/[^a-z0-9]/gi, "-"), name), text);
  }

  async launch(file: string): Promise<void> {
    const payload = JSON.stringify([["openFile", `vscode-remote://${this.server.host}${encodeURI(file)}`]]);
    await this.page.goto(`http://${this.server.host}/?${new URLSearchParams({ folder: this.folder, payload })}`);
    await expect(this.editor.locator(".view-line").first()).toBeVisible();
  }

  /** Opens a log, and waits for its verdict. */
  async open(text = fixture(), name = "run.jsonl"): Promise<void> {
    await this.launch(this.write(name, text));
    await expect(this.verdict).toBeVisible();
  }

  /** VS Code may not be watching a changed file's folder yet, and then learns of the change with the next one. */
  async notices(file: string, shown: Locator, text: string): Promise<void> {
    await expect(async () => {
      utimesSync(file, new Date(), new Date());
      await expect(shown).toContainText(text, { timeout: 2000 });
    }).toPass();
  }

  async reload(): Promise<void> {
    // Or VS Code would open the file of `launch` again.
    await this.page.evaluate(
      (folder) => history.replaceState(null, "", `?${new URLSearchParams({ folder })}`),
      this.folder,
    );
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  async inTranscript(): Promise<void> {
    await expect(this.editor).toHaveAttribute("data-mode-id", "trajlint-transcript");
  }

  /** The palette lists what applied when it opened, so this opens it anew until the command is there. */
  async command(title: string): Promise<void> {
    const row = this.choices.filter({ has: this.page.getByText(title, { exact: true }) }).first();
    await expect(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`, { timeout: 5000 });
      await row.hover({ timeout: 5000 });
    }).toPass();
    await row.click();
  }

  async goToLine(line: number): Promise<void> {
    // An editor that takes the focus late closes the box.
    await expect(async () => {
      await this.page.keyboard.press("Control+g");
      await this.page.locator(".quick-input-box input").fill(`:${line}`, { timeout: 5000 });
      await this.choices.filter({ hasText: `line ${line}` }).click({ timeout: 5000 });
    }).toPass({ timeout: 60_000 });
    await expect(this.cursor).toContainText(`Ln ${line},`);
  }

  async hover(text: string) {
    // A hover closes when hints or lenses move its line.
    await expect(async () => {
      // By keys: a click in the palette leaves the pointer over the editor, where it can close the hover.
      await this.page.mouse.move(0, 0);
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+k");
      await this.page.keyboard.press("Control+i");
      await expect(this.tooltip).toContainText(text, { timeout: 10_000 });
    }).toPass();
    return this.tooltip;
  }

  /** Opens the quick fixes, and returns the one with this title. */
  async quickFix(title: string) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    // VS Code drops the request if diagnostics arrive meanwhile.
    await expect(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      await expect(row).toBeVisible({ timeout: 10_000 });
    }).toPass();
    return row;
  }

  async applyFix(title: string): Promise<void> {
    const row = await this.quickFix(title);
    // The menu ignores the pointer until it has moved.
    await row.hover({ force: true });
    await row.click();
  }
}

export const test = base.extend<{ code: Workbench }, { codeServer: CodeServer }>({
  launchOptions: [
    {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic"],
    },
    { scope: "worker" },
  ],
  codeServer: [
    async ({}, use) => {
      const server = await startCodeServer();
      await use(server);
      server.stop();
    },
    { scope: "worker" },
  ],
  code: ({ page, codeServer }, use) => use(new Workbench(page, codeServer)),
});
