// Tabs, unlike editors, also show extensions the files that are too large to sync.
import * as vscode from "vscode";
import type { Target } from "./protocol";

function uriOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const input = tab?.input;
  if (input instanceof vscode.TabInputTextDiff) return vscode.window.activeTextEditor?.document.uri;
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}

export function activeUri(): vscode.Uri | undefined {
  return uriOf(vscode.window.tabGroups.activeTabGroup.activeTab);
}

export function openUris(): vscode.Uri[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs.flatMap((tab) => uriOf(tab) ?? []));
}

/** The run that a command is about. With the cursor on the first character, the user has chosen no place yet. */
export function targetIn(uri = activeUri()): Target {
  if (!uri) throw new Error("open an agent's log first");
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const cursor = editors.find((editor) => editor?.document.uri.toString() === uri.toString())?.selection.active;
  const moved = cursor && (cursor.line > 0 || cursor.character > 0);
  return { uri: uri.toString(), position: moved ? { line: cursor.line, character: cursor.character } : undefined };
}

export function onTabsChanged(listener: () => void): vscode.Disposable {
  const { tabGroups } = vscode.window;
  return vscode.Disposable.from(tabGroups.onDidChangeTabs(listener), tabGroups.onDidChangeTabGroups(listener));
}
