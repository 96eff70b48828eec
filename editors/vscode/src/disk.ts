// The logs that VS Code would not keep the server informed of.
import { statSync } from "node:fs";
import * as vscode from "vscode";
import { notifications } from "./protocol";
import type { Server } from "./server";
import { onTabsChanged, openUris } from "./tabs";

const SYNC_LIMIT = 50 * 1024 * 1024;

function isLargeLog(uri: vscode.Uri): boolean {
  if (uri.scheme !== "file" || !/\.(jsonl?|ndjson|traj)$/i.test(uri.path)) return false;
  return (statSync(uri.fsPath, { throwIfNoEntry: false })?.size ?? 0) > SYNC_LIMIT;
}

/** VS Code sends extensions no document above its limit, so the server reads those from the disk. */
export function watchLargeFiles(server: Server): vscode.Disposable {
  let watched = new Set<string>();
  const update = () => {
    const { client } = server;
    if (!client?.isRunning()) return;
    const wanted = new Set(openUris().filter(isLargeLog).map(String));
    for (const uri of wanted) if (!watched.has(uri)) void client.sendNotification(notifications.watch, { uri });
    for (const uri of watched) if (!wanted.has(uri)) void client.sendNotification(notifications.unwatch, { uri });
    watched = wanted;
  };
  const onRestart = server.onStart(() => {
    watched.clear();
    update();
  });
  return vscode.Disposable.from(onTabsChanged(update), onRestart);
}

/**
 * Outside the workspace, where agents keep their logs, VS Code reloads a file only while it is on screen or something
 * watches it. A log behind its own transcript would stand still.
 */
export function watchHiddenLogs(server: Server): vscode.Disposable {
  const watchers = new Map<string, vscode.Disposable>();
  const start = server.onStatus((status) => {
    const uri = vscode.Uri.parse(status.uri);
    const isOpen = vscode.workspace.textDocuments.some((document) => String(document.uri) === String(uri));
    if (uri.scheme !== "file" || status.runs.length === 0 || !isOpen || watchers.has(String(uri))) return;
    // The whole folder, since a file's name need not be a valid pattern.
    const folder = new vscode.RelativePattern(vscode.Uri.joinPath(uri, ".."), "*");
    watchers.set(String(uri), vscode.workspace.createFileSystemWatcher(folder));
  });
  const stop = vscode.workspace.onDidCloseTextDocument(({ uri }) => {
    watchers.get(String(uri))?.dispose();
    watchers.delete(String(uri));
  });
  return vscode.Disposable.from(start, stop);
}
