// Real Neovim in tmux, with its screen drawn in a page so that it can be photographed.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { Terminal } from "@xterm/xterm";

const SIZE = { cols: 130, rows: 36 };

export class Neovim {
  private readonly home = mkdtempSync(join(tmpdir(), "nvim-"));

  constructor(folder: string, file: string, background: "dark" | "light") {
    const plugin = `set rtp^=${join(__dirname, "../../nvim")} termguicolors statusline=%t%=%{get(w:,'quickfix_title','')} background=${background}`;
    const size = ["-x", String(SIZE.cols), "-y", String(SIZE.rows)];
    this.tmux("new-session", "-d", "-c", folder, ...size, "nvim", "--clean", "-n", "--cmd", plugin, file);
  }

  press(...keys: string[]): void {
    this.tmux("send-keys", ...keys);
  }

  async shows(text: string | RegExp): Promise<void> {
    await expect.poll(() => this.tmux("capture-pane", "-p")).toMatch(text);
  }

  async photograph(page: Page, path: string): Promise<void> {
    await page.setContent('<div id="screen" style="display: inline-block"></div>');
    await page.addStyleTag({ path: require.resolve("@xterm/xterm/css/xterm.css") });
    await page.addScriptTag({ path: require.resolve("@xterm/xterm") });
    const screen = this.tmux("capture-pane", "-p", "-e", "-N").replace(/\n$/, "");
    await page.locator("#screen").evaluate(
      (element: HTMLElement, { screen, size }) => {
        const options = { ...size, convertEol: true, fontFamily: "DejaVu Sans Mono", fontSize: 14, lineHeight: 1.15 };
        const terminal = new (window as unknown as { Terminal: typeof Terminal }).Terminal(options);
        terminal.open(element);
        return new Promise((resolve) => terminal.write(screen, () => requestAnimationFrame(resolve)));
      },
      { screen, size: SIZE },
    );
    await page.locator(".xterm-screen").screenshot({ path });
  }

  quit(): void {
    this.tmux("kill-server");
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  private tmux(...words: string[]): string {
    const env = { PATH: process.env.PATH, HOME: this.home, LANG: "C.UTF-8" };
    return execFileSync("tmux", ["-S", join(this.home, "tmux"), ...words], { env, encoding: "utf8" });
  }
}
