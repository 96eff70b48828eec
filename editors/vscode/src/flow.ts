// The run's panel: the server draws the page, and this adds the theme and the clicks.
import * as vscode from "vscode";
import { showFailure } from "./messages";
import { type FlowMessage, type Run, requests, type Target } from "./protocol";
import type { Server } from "./server";

const VIEW_TYPE = "trajlint.flow";
const TITLE_WIDTH = 32;

export class FlowView implements vscode.Disposable {
  private shown?: { panel: vscode.WebviewPanel; run: Run };
  /** The log may grow faster than a long run is drawn, and a hidden panel need not be drawn at all. */
  private isStale = false;
  private isDrawing = false;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    const onStatus = server.onStatus(({ runs }) => {
      const current = this.shown?.run;
      if (!runs.some(({ uri, run }) => uri === current?.uri && run === current.run)) return;
      this.isStale = true;
      this.redraw().catch(showFailure);
    });
    const onReload = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel, state?: { run?: string }) =>
        this.restore(panel, decodeURIComponent(state?.run ?? "")).catch(() => panel.dispose()),
    });
    this.subscription = vscode.Disposable.from(onStatus, onReload);
  }

  async show(target: Target): Promise<void> {
    const { run, html } = await this.server.client.sendRequest(requests.flow, target);
    const panel = this.shown?.panel ?? this.createPanel();
    this.shown = { panel, run };
    this.draw(panel, run, html);
    panel.reveal();
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async restore(panel: vscode.WebviewPanel, transcript: string): Promise<void> {
    await this.server.started;
    const { run, html } = await this.server.client.sendRequest(requests.flow, { uri: transcript });
    // A hidden tab is restored only when it is shown, and by then there may be another.
    this.shown?.panel.dispose();
    this.shown = { panel: this.attach(panel), run };
    this.draw(panel, run, html);
  }

  private async redraw(): Promise<void> {
    if (this.isDrawing) return;
    this.isDrawing = true;
    try {
      while (this.isStale && this.shown?.panel.visible) {
        this.isStale = false;
        const uri = this.shown.run.transcript;
        const { run, html } = await this.server.client.sendRequest(requests.flow, { uri });
        if (this.shown?.run.transcript === uri) this.draw(this.shown.panel, run, html);
      }
    } finally {
      this.isDrawing = false;
    }
  }

  private createPanel(): vscode.WebviewPanel {
    return this.attach(
      vscode.window.createWebviewPanel(VIEW_TYPE, "Flow", vscode.ViewColumn.Beside, { enableFindWidget: true }),
    );
  }

  private attach(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const localResourceRoots = [vscode.Uri.joinPath(this.extension, "dist")];
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
    panel.webview.onDidReceiveMessage((message: FlowMessage) => this.goTo(message.step).catch(showFailure));
    panel.onDidChangeViewState(() => this.redraw().catch(showFailure));
    panel.onDidDispose(() => {
      this.shown = undefined;
    });
    return panel;
  }

  private async goTo(step: number): Promise<void> {
    if (!this.shown) return;
    const { run, panel } = this.shown;
    const location = await this.server.client.sendRequest(requests.step, { uri: run.transcript, step });
    const viewColumn = panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    // The focus stays in the panel, so that the keyboard can go on to the next step.
    if (location) await this.server.show(location, { viewColumn, preserveFocus: true });
  }

  private draw(panel: vscode.WebviewPanel, run: Run, page: string): void {
    const { webview } = panel;
    panel.title = `Run: ${run.title.length > TITLE_WIDTH ? `${run.title.slice(0, TITLE_WIDTH - 1)}…` : run.title}`;
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.extension, "dist/webview", name));
    const policy = `default-src 'none'; style-src 'unsafe-inline' ${webview.cspSource}; script-src ${webview.cspSource}`;
    const additions = `<meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="run" content="${encodeURIComponent(run.transcript)}">
      <link rel="stylesheet" href="${asset("flow.css")}"><script defer src="${asset("flow.js")}"></script>`;
    webview.html = page.replace("</head>", () => `${additions}</head>`);
  }
}
