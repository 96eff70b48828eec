// Lists of runs: the side view, and the picker.
import * as vscode from "vscode";
import { plain } from "./messages";
import { type Run, requests } from "./protocol";
import type { Server } from "./server";

export function colouredIcon(id: string, colour: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, new vscode.ThemeColor(colour));
}

export function iconOf(run: Run): vscode.ThemeIcon {
  if (run.severity === "error") return colouredIcon("error", "problemsErrorIcon.foreground");
  if (run.severity === "warning") return colouredIcon("warning", "problemsWarningIcon.foreground");
  return run.outcome === "passed"
    ? colouredIcon("pass", "testing.iconPassed")
    : colouredIcon("circle-large-outline", "icon.foreground");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function details(run: Run): string {
  const when = run.modified && new Date(run.modified).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const incidents = run.incidents > 0 && counted(run.incidents, "incident");
  const parts = [run.fork && "fork", when || run.format, run.branch, counted(run.steps, "step"), incidents, run.cost];
  return parts.filter(Boolean).join(", ");
}

export function runItem(run: Run): vscode.QuickPickItem & { run: Run } {
  const detail = [details(run), run.severity && run.verdict].filter(Boolean).join(" · ");
  return { run, label: plain(run.title), detail: plain(detail), iconPath: iconOf(run) };
}

export async function pickRun(runs: Run[]): Promise<Run | undefined> {
  const options = { title: "Pick a run", matchOnDetail: true };
  return (await vscode.window.showQuickPick(runs.map(runItem), options))?.run;
}

/** The only run, or the one that the user picks. */
export async function oneOf(runs: Run[]): Promise<Run | undefined> {
  return runs.length === 1 ? runs[0] : pickRun(runs);
}

export function openCommand(run: Run): vscode.Command {
  return { title: "Show Transcript", command: "vscode.open", arguments: [vscode.Uri.parse(run.transcript)] };
}

export async function openTranscript(run: Run | undefined): Promise<void> {
  if (run) await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(run.transcript), { preview: false });
}

/** Each run is a row, with its verdict in a row below it, since a side bar is too narrow for both. */
type Row = { run: Run; isVerdict: boolean };

export class RecentRuns implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    const view = vscode.window.createTreeView("trajlint.recentRuns", { treeDataProvider: this });
    // VS Code asks for the rows only while the view is visible.
    const refresh = () => this.changed.fire();
    return vscode.Disposable.from(
      view,
      this.server.onStart(refresh),
      view.onDidChangeVisibility(({ visible }) => visible && refresh()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
      vscode.window.onDidChangeActiveTextEditor(refresh),
      vscode.commands.registerCommand("trajlint.refreshRuns", refresh),
    );
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return [{ run: parent.run, isVerdict: true }];
    const runs = await this.server.client.sendRequest(requests.recentRuns, {});
    return runs.map((run) => ({ run, isVerdict: false }));
  }

  getTreeItem({ run, isVerdict }: Row): vscode.TreeItem {
    const shared = { tooltip: [run.title, details(run), run.verdict].join("\n"), command: openCommand(run) };
    if (isVerdict) return { ...shared, label: "", description: run.verdict };
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    const collapsibleState = run.severity ? Expanded : None;
    return { ...shared, label: run.title, description: details(run), iconPath: iconOf(run), collapsibleState };
  }
}
