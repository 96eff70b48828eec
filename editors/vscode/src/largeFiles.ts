// VS Code sends extensions no document above 50 Mi characters, so the server reads those from the disk.
import { statSync } from "node:fs";
import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import { notifications } from "./protocol";
import type { Server } from "./server";
import { onTabsChanged, openUris } from "./tabs";

const SYNC_LIMIT = 50 * 1024 * 1024;

function isLargeLog(uri: vscode.Uri): boolean {
  if (uri.scheme !== "file" || !/\.(jsonl?|ndjson|traj)$/i.test(uri.path)) return false;
  return (statSync(uri.fsPath, { throwIfNoEntry: false })?.size ?? 0) > SYNC_LIMIT;
}

export function watchLargeFiles({ client }: Server): vscode.Disposable {
  let watched = new Set<string>();
  const update = () => {
    if (!client.isRunning()) return;
    const wanted = new Set(openUris().filter(isLargeLog).map(String));
    for (const uri of wanted) if (!watched.has(uri)) void client.sendNotification(notifications.watch, { uri });
    for (const uri of watched) if (!wanted.has(uri)) void client.sendNotification(notifications.unwatch, { uri });
    watched = wanted;
  };
  const onRestart = client.onDidChangeState(({ newState }) => {
    watched.clear();
    // The client counts as running a moment before it has told the server so.
    if (newState === State.Running) void client.start().then(update);
  });
  return vscode.Disposable.from(onTabsChanged(update), onRestart);
}
