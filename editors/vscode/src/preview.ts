// Showing a fix's change, and asking whether the server may write it.
import * as vscode from "vscode";
import { plain } from "./messages";
import type { Consent, Preview } from "./protocol";

const SCHEME = "trajlint-preview";
const diffs = new Map<string, string>();
let previews = 0;

export function providePreviews(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => diffs.get(String(uri)) ?? "",
  });
}

export async function preview({ title, diff, uris }: Preview): Promise<Consent> {
  const files = uris.map((uri) => vscode.Uri.parse(uri).fsPath);
  const hasUnsaved = () => vscode.workspace.textDocuments.some((it) => it.isDirty && files.includes(it.uri.fsPath));
  if (hasUnsaved()) return "unsaved";

  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${++previews}/fix.diff` });
  // The question covers the editor's first lines.
  diffs.set(String(uri), `\n\n\n${diff}`);
  await vscode.window.showTextDocument(uri, { preview: false });
  // It stays open while the user scrolls the change.
  const answer = await vscode.window.showQuickPick(["Apply", "Cancel"], { title: plain(title), ignoreFocusOut: true });
  const isPreview = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && String(input.uri) === String(uri);
  await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap((group) => group.tabs.filter(isPreview)));
  diffs.delete(String(uri));

  if (answer !== "Apply") return "refused";
  return hasUnsaved() ? "unsaved" : "given";
}
