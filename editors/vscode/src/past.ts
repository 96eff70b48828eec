// Files as they stood, and net diffs, in VS Code's own diff views.
import * as vscode from "vscode";
import { plain } from "./messages";
import { requests, type Scope, type Target } from "./protocol";
import type { Server } from "./server";

const SCHEME = "trajlint-past";
const texts = new Map<string, string>();
let made = 0;

export function providePast(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => texts.get(uri.query),
  });
}

/** A read-only document. Its name gives it the file's language. */
function documentOf(name: string, text: string): vscode.Uri {
  const query = String(++made);
  texts.set(query, text);
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name.replace(/^\/+/, "")}`, query });
}

export async function showChanges(server: Server, target: Target, scope: Scope): Promise<void> {
  const { title, files, caveat } = await server.client.sendRequest(requests.changes, { ...target, scope });
  const changed = files.filter(({ before, after }) => before !== after);
  const doubts = files.flatMap(({ name, doubt }) => (doubt ? `${name} is not exact: ${doubt}` : []));
  const warnings = [caveat ?? [], doubts].flat();
  if (changed.length === 0) {
    throw new Error([`the log shows no change to a file in ${title}`, ...warnings].join("; "));
  }
  const sides = changed.map(({ name, before, after }) => {
    const modified = documentOf(name, after);
    return [modified, documentOf(name, before), modified];
  });
  const mark = warnings.length > 0 ? ", not exact" : "";
  await vscode.commands.executeCommand("vscode.changes", `Changes of ${title}${mark}`, sides);
  if (warnings.length > 0) void vscode.window.showWarningMessage(plain(`${warnings.join("; ")}.`));
}

/** Beside the project's file, if that is still there. */
export async function showFileAtStep(server: Server, target: Target): Promise<void> {
  const names = await server.client.sendRequest(requests.files, target);
  if (names.length === 0) throw new Error("this run shows no file");
  const items = names.map((name) => ({ label: plain(name), name }));
  const name = (await vscode.window.showQuickPick(items, { title: "Show a file as it stood" }))?.name;
  if (!name) return;
  const { title, text, doubt, now } = await server.client.sendRequest(requests.file, { ...target, name });
  const then = documentOf(name, text);
  const label = `${name.split("/").pop()} ${title}${doubt ? ", not exact" : ""}`;
  if (now) await vscode.commands.executeCommand("vscode.diff", then, vscode.Uri.parse(now), `${label} ↔ now`);
  else await vscode.commands.executeCommand("vscode.open", then, {}, label);
  if (doubt) void vscode.window.showWarningMessage(plain(`${name} is not exact: ${doubt}.`));
}
