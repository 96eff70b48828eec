// The quick fixes in a transcript: VS Code's own menu does not open in a read-only editor.
import * as vscode from "vscode";
import { CodeActionRequest, Command } from "vscode-languageclient/node";
import { plain } from "./messages";
import type { Target } from "./protocol";
import type { Server } from "./server";

export async function showFixes(server: Server, { uri, position = { line: 0, character: 0 } }: Target): Promise<void> {
  const params = { textDocument: { uri }, range: { start: position, end: position }, context: { diagnostics: [] } };
  const actions = (await server.client.sendRequest(CodeActionRequest.type, params)) ?? [];
  // An action's command does all of its work when no edit has been resolved.
  const commands = actions.flatMap((action) => (Command.is(action) ? action : (action.command ?? [])));
  const items = commands.map((command) => ({ label: plain(command.title), command }));
  const picked = await vscode.window.showQuickPick(items, { title: "Fixes and actions" });
  if (picked) await vscode.commands.executeCommand(picked.command.command, ...(picked.command.arguments ?? []));
}
