// How the language client is set up.
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  LanguageClient,
  type LanguageClientOptions,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
} from "vscode-languageclient/node";
import { uncoverDecisiveSteps } from "./diagnostics";
import { showFailure, showMessage } from "./messages";
import { preview } from "./preview";
import { showProgress } from "./progress";
import { ensureAllowed, input, terminal } from "./prompts";
import { notifications, requests, SCHEME } from "./protocol";

const options: LanguageClientOptions = {
  documentSelector: [{ scheme: "file", language: "json" }, { scheme: "file", language: "jsonl" }, { scheme: SCHEME }],
  initializationOptions: () => ({
    virtualDocuments: true,
    notifications: true,
    models: true,
    previews: true,
    prompts: true,
    decodesUris: true,
    commands: [
      "trajlint.showFlow",
      "trajlint.showIncidents",
      "trajlint.setTestOutput",
      "trajlint.showRequestChanges",
      "trajlint.showFileAtStep",
    ],
    settings: vscode.workspace.getConfiguration().get("trajlint"),
  }),
  synchronize: { configurationSection: "trajlint" },
  middleware: {
    handleDiagnostics: (uri, diagnostics, next) => next(uri, uncoverDecisiveSteps(diagnostics)),
    // Left to VS Code, a failed lens or code action would show the server's words with their links live.
    executeCommand: async (command, args, next) => {
      try {
        ensureAllowed(command);
        return await next(command, args);
      } catch (error) {
        showFailure(error);
      }
    },
  },
  revealOutputChannelOn: RevealOutputChannelOn.Never,
};

export function createClient(
  command: string,
  keys: Record<string, string>,
  outputChannel: vscode.LogOutputChannel,
): LanguageClient {
  // Not in the workspace: it may be untrusted, and Windows looks for programs in the working folder first.
  const executable = { command, args: ["server"], options: { cwd: homedir(), env: { ...process.env, ...keys } } };
  const client = new LanguageClient("trajlint", executable, { ...options, outputChannel });
  client.middleware.handleWorkDoneProgress = showProgress(client);
  client.onNotification(notifications.save, async ({ uri }) => {
    await (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save();
  });
  // VS Code reloads a changed file by itself; see `watchHiddenLogs`.
  client.onNotification(notifications.changedOnDisk, () => {});
  client.onNotification(ShowMessageNotification.type, (params) => void showMessage(params));
  client.onRequest(ShowMessageRequest.type, async (params) => (await showMessage(params)) ?? null);
  client.onRequest(requests.preview, preview);
  client.onRequest(requests.input, input);
  client.onRequest(requests.terminal, terminal);
  return client;
}
