// Showing text that may quote a trace.
import * as vscode from "vscode";
import { type MessageActionItem, MessageType, type ShowMessageRequestParams } from "vscode-languageclient/node";

/** Notifications and input boxes turn `[text](command:…)` into a link, and labels turn `$(name)` into an icon. */
export function plain(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, "\u200b(");
}

export function showMessage(params: ShowMessageRequestParams): Thenable<MessageActionItem | undefined> {
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  const { type, message, actions = [] } = params;
  const show =
    type === MessageType.Error
      ? showErrorMessage
      : type === MessageType.Warning
        ? showWarningMessage
        : showInformationMessage;
  return show(plain(message), ...actions);
}

export function showFailure(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  void showMessage({ type: MessageType.Warning, message: `trajlint: ${message}` });
}
