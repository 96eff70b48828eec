// Starting the language server, and what it says about open files.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  type Executable,
  LanguageClient,
  type Location,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
} from "vscode-languageclient/node";
import { storedKeys } from "./keys";
import { showFailure, showMessage } from "./messages";
import { notifications, type Run, SCHEME, type Status } from "./protocol";

export class Server {
  readonly client: LanguageClient;
  /** Filled in at each start, since the setting and the key can change. */
  private readonly executable: Executable = { command: "", args: ["server"] };
  private readonly statuses = new Map<string, Status>();
  private readonly statusEmitter = new vscode.EventEmitter<Status>();
  readonly onStatus = this.statusEmitter.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.client = new LanguageClient("trajlint", this.executable, {
      documentSelector: [
        { scheme: "file", language: "json" },
        { scheme: "file", language: "jsonl" },
        { scheme: SCHEME },
      ],
      initializationOptions: () => ({
        virtualDocuments: true,
        notifications: true,
        commands: ["trajlint.showFlow", "trajlint.setTestOutput"],
        settings: vscode.workspace.getConfiguration().get("trajlint"),
      }),
      synchronize: { configurationSection: "trajlint" },
      // Left to VS Code, a failed lens or code action would show the server's words with their links live.
      middleware: {
        executeCommand: (command, args, next) => Promise.resolve(next(command, args)).catch(showFailure),
      },
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    });
  }

  /** Starts the server, or starts it anew. */
  async start(): Promise<void> {
    if (this.client.isRunning()) await this.client.stop();
    for (const { uri } of this.statuses.values()) this.record({ uri, runs: [] });
    const keys = await storedKeys(this.context.secrets);
    this.executable.command = this.binary();
    // Not in the workspace: it may be untrusted, and Windows looks for programs in the working folder first.
    this.executable.options = { cwd: homedir(), env: { ...process.env, ...keys } };
    this.listen();
    try {
      await this.client.start();
    } catch {
      throw new Error(
        `cannot run ${this.executable.command}. The binary is taken from the setting trajlint.path, then from the extension, then from PATH.`,
      );
    }
  }

  status(uri: vscode.Uri): Status | undefined {
    return this.statuses.get(uri.toString());
  }

  runs(uri: vscode.Uri): Run[] {
    return this.status(uri)?.runs ?? [];
  }

  /** Runs one of the server's commands, which reports by itself. */
  async execute(name: string, argument: object): Promise<void> {
    await vscode.commands.executeCommand(`trajlint.server.${name}`, argument);
  }

  /** Goes to a place, in the editor that shows its document already if there is one. */
  async show(location: Location, options: vscode.TextDocumentShowOptions = {}): Promise<void> {
    const { uri, range } = this.client.protocol2CodeConverter.asLocation(location);
    const editor = () => vscode.window.visibleTextEditors.find((each) => String(each.document.uri) === String(uri));
    const viewColumn = editor()?.viewColumn ?? options.viewColumn;
    const selection = new vscode.Range(range.start, range.start);
    // Unlike `showTextDocument`, this also opens a file that is too large for extensions to see.
    await vscode.commands.executeCommand("vscode.open", uri, { preview: false, ...options, viewColumn, selection });
    // A step is read downwards from its heading; what stands above is the end of another.
    if (uri.scheme === SCHEME) editor()?.revealRange(selection, vscode.TextEditorRevealType.AtTop);
  }

  private binary(): string {
    const bundled = this.context.asAbsolutePath(process.platform === "win32" ? "bin/trajlint.exe" : "bin/trajlint");
    const configured = vscode.workspace.getConfiguration("trajlint").get<string>("path");
    return configured || (existsSync(bundled) ? bundled : "trajlint");
  }

  private record(status: Status): void {
    this.statuses.set(vscode.Uri.parse(status.uri).toString(), status);
    this.statusEmitter.fire(status);
  }

  private listen(): void {
    this.client.onNotification(notifications.status, (status) => this.record(status));
    this.client.onNotification(notifications.save, async ({ uri }) => {
      await (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save();
    });
    // VS Code reloads a changed file by itself; see `watchHiddenLogs`.
    this.client.onNotification(notifications.changedOnDisk, () => {});
    this.client.onNotification(ShowMessageNotification.type, (params) => void showMessage(params));
    this.client.onRequest(ShowMessageRequest.type, async (params) => (await showMessage(params)) ?? null);
  }
}
