import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { watchHiddenLogs, watchLargeFiles } from "./disk";
import { provideDocuments } from "./documents";
import { showFailure } from "./messages";
import { providePast } from "./past";
import { providePreviews } from "./preview";
import { RecentRuns } from "./runs";
import { Server } from "./server";
import { showStatus } from "./status";
import { followVerifierLogs } from "./verifier";

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context);
  const start = () => server.start().catch(showFailure);
  context.subscriptions.push(
    server,
    registerCommands(server, context),
    showStatus(server),
    provideDocuments(server),
    followVerifierLogs(server),
    providePreviews(),
    providePast(),
    watchLargeFiles(server),
    watchHiddenLogs(server),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("trajlint.path") && start()),
  );
  await start();
  context.subscriptions.push(new RecentRuns(server).register());
}
