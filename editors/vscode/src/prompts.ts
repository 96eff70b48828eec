// Asking the user for the server, and starting the agent for it.
import * as vscode from "vscode";
import { plain } from "./messages";
import type { Input, Terminal } from "./protocol";

/** These run programs in the workspace, or in a copy of it. */
const NEED_TRUST = ["trajlint.server.bisect", "trajlint.server.rewind"];

export function ensureAllowed(command: string): void {
  if (NEED_TRUST.includes(command) && !vscode.workspace.isTrusted) {
    throw new Error("this runs programs on the workspace's files, so it needs a workspace that you trust");
  }
}

export async function input({ prompt, value }: Input): Promise<string | null> {
  return (await vscode.window.showInputBox({ title: plain(prompt), value, ignoreFocusOut: true })) ?? null;
}

/** Without a shell, so that no word needs quoting. False if the program cannot be started. */
export async function terminal({ command, folder }: Terminal): Promise<boolean> {
  const [shellPath, ...shellArgs] = command;
  // A transient terminal is not started again with the window.
  const opened = vscode.window.createTerminal({
    name: shellPath,
    shellPath,
    shellArgs,
    cwd: folder,
    isTransient: true,
  });
  opened.show();
  let closing: vscode.Disposable | undefined;
  const closed = new Promise<undefined>((resolve) => {
    closing = vscode.window.onDidCloseTerminal((each) => each === opened && resolve(undefined));
  });
  const id = await Promise.race([opened.processId, closed]);
  closing?.dispose();
  return id !== undefined;
}
