// The flow view: the server draws the page, and this adds the theme and the clicks.
import * as vscode from "vscode";
import { showFailure } from "./messages";
import { type FlowMessage, type Run, requests, type Target } from "./protocol";
import type { Server } from "./server";

export class FlowView implements vscode.Disposable {
  private shown?: { panel: vscode.WebviewPanel; run: Run };
  /** Known once the page has measured itself. */
  private width?: number;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.subscription = server.onStatus(({ runs }) => {
      const current = this.shown?.run.transcript;
      if (current && runs.some((run) => run.transcript === current)) this.redraw(current).catch(showFailure);
    });
  }

  async show(target: Target): Promise<void> {
    const { run, html } = await this.server.client.sendRequest(requests.flow, { ...target, width: this.width });
    const panel = this.shown?.panel ?? this.createPanel();
    this.shown = { panel, run };
    panel.title = `Flow: ${vscode.Uri.parse(run.uri).path.split("/").at(-1)}`;
    this.draw(panel.webview, html);
    panel.reveal();
  }

  dispose(): void {
    this.subscription.dispose();
    this.shown?.panel.dispose();
  }

  private async redraw(transcript: string): Promise<void> {
    const { html } = await this.server.client.sendRequest(requests.flow, { uri: transcript, width: this.width });
    if (this.shown?.run.transcript === transcript) this.draw(this.shown.panel.webview, html);
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel("trajlint.flow", "Flow", vscode.ViewColumn.Beside, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      localResourceRoots: [vscode.Uri.joinPath(this.extension, "dist")],
    });
    panel.webview.onDidReceiveMessage((message: FlowMessage) => this.receive(message).catch(showFailure));
    panel.onDidDispose(() => {
      this.shown = undefined;
    });
    return panel;
  }

  private async receive(message: FlowMessage): Promise<void> {
    if ("step" in message) return this.goTo(message.step);
    if (!this.shown || message.width === this.width) return;
    this.width = message.width;
    await this.redraw(this.shown.run.transcript);
  }

  private async goTo(step: number): Promise<void> {
    if (!this.shown) return;
    const { run, panel } = this.shown;
    const location = await this.server.client.sendRequest(requests.step, { uri: run.transcript, step });
    const viewColumn = panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    // The focus stays in the picture, so that the keyboard can go on to the next step.
    if (location) await this.server.show(location, { viewColumn, preserveFocus: true });
  }

  private draw(webview: vscode.Webview, page: string): void {
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.extension, "dist/webview", name));
    const policy = `default-src 'none'; style-src 'unsafe-inline' ${webview.cspSource}; script-src ${webview.cspSource}`;
    const additions = `<meta http-equiv="Content-Security-Policy" content="${policy}">
      <link rel="stylesheet" href="${asset("flow.css")}"><script defer src="${asset("flow.js")}"></script>`;
    webview.html = page.replace("</head>", () => `${additions}</head>`);
  }
}
