// Showing text that may quote a trace.
import * as vscode from "vscode";
import { type MessageActionItem, MessageType, type ShowMessageRequestParams } from "vscode-languageclient/node";

/** Notifications and input boxes turn `[text](command:…)` into a link, and labels turn `$(name)` into an icon. */
export function plain(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, "\u200b(");
}

/** A notification shows only so much unless it has a button. */
const ONE_LINE = 50;
const RESUME_COMMAND = /^(?:Resume|Copy it into \S+ then resume) it with: (.+)$/m;

export async function showMessage(params: ShowMessageRequestParams): Promise<MessageActionItem | undefined> {
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  const { type, message, actions = [] } = params;
  const show =
    type === MessageType.Error
      ? showErrorMessage
      : type === MessageType.Warning
        ? showWarningMessage
        : showInformationMessage;
  if (actions.length > 0 || message.length <= ONE_LINE) return show(plain(message), ...actions);
  const command = RESUME_COMMAND.exec(message)?.[1];
  // Line breaks are not drawn, so the next sentence would pass for part of the command.
  const pressed = await show(plain(message.replaceAll("\n", " — ")), command ? "Copy the Command" : "OK");
  if (pressed && command) await vscode.env.clipboard.writeText(command);
  return undefined;
}

export function showFailure(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  void showMessage({ type: MessageType.Warning, message: `trajlint: ${message}` });
}
