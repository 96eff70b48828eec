// From a line of the user's code to the step that wrote it.
import * as vscode from "vscode";
import { requests } from "./protocol";
import type { Server } from "./server";

/** Opens the step beside the code, and shows its gist in a hover on the line. */
export async function blameLine(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") throw new Error("put the cursor on a line of a file first");
  const { document, viewColumn } = editor;
  const { line } = editor.selection.active;
  const progress = { location: vscode.ProgressLocation.Window, title: "Reading the agents' logs" };
  const params = { uri: String(document.uri), line, text: document.getText() };
  const blame = await vscode.window.withProgress(progress, () => server.client.sendRequest(requests.blame, params));
  if (!blame) return void vscode.window.showInformationMessage("No log shows an agent writing this line.");

  await server.show(blame.location, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  await vscode.window.showTextDocument(document, { viewColumn });
  showHover(document, line, blame.markdown);
}

let shown: vscode.Disposable | undefined;

/** It lasts until the cursor leaves the line or the text changes, so the file's own hovers stay as they were. */
function showHover(document: vscode.TextDocument, line: number, markdown: string): void {
  const provideHover = (hovered: vscode.TextDocument, position: vscode.Position) =>
    hovered === document && position.line === line ? new vscode.Hover(new vscode.MarkdownString(markdown)) : undefined;
  shown?.dispose();
  shown = vscode.Disposable.from(
    vscode.languages.registerHoverProvider({ scheme: "file", language: document.languageId }, { provideHover }),
    vscode.workspace.onDidChangeTextDocument((change) => change.document === document && shown?.dispose()),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor, selections }) => {
      if (textEditor.document === document && selections[0]?.active.line !== line) shown?.dispose();
    }),
  );
  void vscode.commands.executeCommand("editor.action.showHover");
}
