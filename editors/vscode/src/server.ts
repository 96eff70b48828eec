// The running language server, and what it says about open files.
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { type LanguageClient, type Location, State } from "vscode-languageclient/node";
import { createClient } from "./client";
import { storedKeys } from "./keys";
import { lendModels } from "./models";
import { notifications, type Run, requests, SCHEME, type Status } from "./protocol";

type ShowOptions = vscode.TextDocumentShowOptions & { centred?: boolean };

export class Server implements vscode.Disposable {
  /** A new one at each start, since a client that has failed to start never does. */
  client!: LanguageClient;
  private readonly log = vscode.window.createOutputChannel("trajlint", { log: true });
  private readonly statuses = new Map<string, Status>();
  private readonly statusEmitter = new vscode.EventEmitter<Status>();
  private readonly startEmitter = new vscode.EventEmitter<void>();
  private readonly refreshEmitter = new vscode.EventEmitter<vscode.Uri>();
  /** Settles when the latest start has. */
  started: Promise<void> = Promise.resolve();
  /** A virtual document has another text. */
  readonly onRefresh = this.refreshEmitter.event;
  readonly onStatus = this.statusEmitter.event;
  /** Also after a crash, when the client starts the server again by itself. */
  readonly onStart = this.startEmitter.event;

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** Starts the server, or starts it anew. */
  start(): Promise<void> {
    this.started = this.launch();
    return this.started;
  }

  private async launch(): Promise<void> {
    await this.dispose();
    for (const { uri } of this.statuses.values()) this.record({ uri, runs: [] });
    const command = this.binary();
    this.client = createClient(command, await storedKeys(this.context.secrets), this.log);
    this.listen(this.client);
    lendModels(this.client, this.context.secrets);
    try {
      await this.client.start();
    } catch {
      throw new Error(
        `cannot run ${command}. The binary is taken from the setting trajlint.path, then from the extension, then from PATH.`,
      );
    }
  }

  async dispose(): Promise<void> {
    if (this.client?.isRunning()) await this.client.dispose();
  }

  runs(uri: vscode.Uri): Run[] {
    return this.statuses.get(uri.toString())?.runs ?? [];
  }

  /** Runs one of the server's commands, which reports by itself. */
  async execute(name: string, argument: object): Promise<void> {
    await vscode.commands.executeCommand(`trajlint.server.${name}`, argument);
  }

  /** Goes to a place, in the editor that shows its document already if there is one. */
  async show(location: Location, { centred, ...options }: ShowOptions = {}): Promise<void> {
    const { uri, range } = this.client.protocol2CodeConverter.asLocation(location);
    const visible = vscode.window.visibleTextEditors.find((each) => String(each.document.uri) === String(uri));
    const selection = new vscode.Range(range.start, range.start);
    const how = { preview: false, ...options, viewColumn: visible?.viewColumn ?? options.viewColumn, selection };
    // Unlike `showTextDocument`, this also opens a log that is too large for extensions to see.
    if (uri.scheme !== SCHEME || centred) return vscode.commands.executeCommand("vscode.open", uri, how);
    // A step is read downwards from its lenses and heading; what stands above is the end of another.
    const top = Math.max(range.start.line - 1, 0);
    const editor = await vscode.window.showTextDocument(uri, how);
    editor.revealRange(new vscode.Range(top, 0, top, 0), vscode.TextEditorRevealType.AtTop);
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

  private listen(client: LanguageClient): void {
    client.onNotification(notifications.status, (status) => this.record(status));
    client.onDidChangeState(({ newState }) => {
      // The client counts as running a moment before it has told the server so.
      if (newState !== State.Running) return;
      void client.start().then(() => {
        // In place of the client's own handler, which serves no files.
        client.onRequest(requests.refresh, ({ uri }) => {
          this.refreshEmitter.fire(vscode.Uri.parse(uri));
          return null;
        });
        this.startEmitter.fire();
      });
    });
  }
}
