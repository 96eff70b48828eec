// Real VS Code, served by code-server, with the packaged extension installed and a home of its own.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editorLargeFileConfirmation": 1024,
  "window.autoDetectColorScheme": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.untrustedFiles": "open",
  "security.workspace.trust.banner": "never",
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "chat.disableAIFeatures": true,
  "json.schemaDownload.enable": false,
  "files.hotExit": "off",
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
};

export interface CodeServer {
  host: string;
  home: string;
  /** The user's settings for this machine, which a test may change. */
  machineSettings: string;
  stop(): void;
}

/** Folders open untrusted, in restricted mode, as a stranger's repository does. */
export async function startCodeServer(): Promise<CodeServer> {
  const prefix = process.env.TRAJLINT_CODE_SERVER;
  if (!prefix) throw new Error("set TRAJLINT_CODE_SERVER to the conda prefix that holds code-server; .ci/editors does");
  const home = mkdtempSync(join(tmpdir(), "vscode-"));
  mkdirSync(join(home, "data/User"), { recursive: true });
  writeFileSync(join(home, "data/User/settings.json"), JSON.stringify(SETTINGS));
  // A test can put a stand-in for an agent there. VS Code takes its PATH from a login shell.
  writeFileSync(join(home, ".profile"), 'export PATH="$HOME/bin:$PATH"\n');

  const node = join(prefix, "bin/node");
  const program = [join(prefix, "share/code-server/out/node/entry.js"), "--user-data-dir", join(home, "data")];
  const env = { PATH: process.env.PATH, HOME: home, TRAJLINT_HOME: join(home, "trajlint"), EXTENSIONS_GALLERY: "{}" };
  cpSync(join(__dirname, "provider"), join(home, "data/extensions/test.provider-1.0.0"), { recursive: true });
  execFileSync(node, [...program, "--install-extension", join(__dirname, "../trajlint.vsix")], { env });

  const off = ["telemetry", "update-check", "getting-started-override", "proxy"].map((name) => `--disable-${name}`);
  const server = spawn(node, [...program, "--bind-addr", "127.0.0.1:0", "--auth", "none", ...off], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  // The whole group, because extension hosts outlive their pages.
  const stop = () => {
    if (server.pid) process.kill(-server.pid, "SIGKILL");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };
  for await (const line of createInterface(server.stdout)) {
    const host = /HTTP server listening on http:\/\/([\d.:]+)/.exec(line)?.[1];
    if (host) {
      server.stdout.resume();
      return { host, home, machineSettings: join(home, "data/Machine/settings.json"), stop };
    }
  }
  throw new Error("code-server stopped before it listened");
}
