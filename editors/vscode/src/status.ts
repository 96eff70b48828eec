// The status items, and the context keys that show commands only where there is a run.
import * as vscode from "vscode";
import { type Run, SCHEME } from "./protocol";
import { iconOf, openCommand } from "./runs";
import type { Server } from "./server";
import { activeUri, onTabsChanged, openUris } from "./tabs";

function describe(runs: Run[]): { text: string; command: string | vscode.Command } | undefined {
  const [run] = runs;
  if (!run) return undefined;
  if (runs.length > 1) {
    const failed = runs.filter((each) => each.severity).length;
    return { text: `$(list-flat) ${runs.length} runs, ${failed} failed`, command: "trajlint.openRun" };
  }
  // The server's own words for how sure it is, which come before the first colon.
  const text = `$(${iconOf(run).id}) ${run.verdict.split(":")[0]}`;
  if (run.step === null) return { text, command: run.incidents > 0 ? "trajlint.showIncidents" : openCommand(run) };
  const target = { uri: run.transcript };
  return { text, command: { title: "Go to Decisive Step", command: "trajlint.goToCause", arguments: [target] } };
}

/** Without a decisive step, the verdict itself counts the incidents and lists them. */
function showIncidentCount(item: vscode.StatusBarItem, [run, ...others]: Run[]): void {
  const count = run?.step && others.length === 0 ? run.incidents : 0;
  item.text = `$(list-tree) ${count} incident${count === 1 ? "" : "s"}`;
  if (count) item.show();
  else item.hide();
}

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("verdict", vscode.StatusBarAlignment.Left);
  item.name = "trajlint verdict";
  const incidents = vscode.window.createStatusBarItem("incidents", vscode.StatusBarAlignment.Left);
  incidents.name = "trajlint incidents";
  incidents.tooltip = "List the failed checks and corrections";
  incidents.command = "trajlint.showIncidents";
  const setContext = (key: string, value: unknown) =>
    void vscode.commands.executeCommand("setContext", `trajlint.${key}`, value);

  const update = () => {
    const uri = activeUri();
    const runs = uri ? server.runs(uri) : [];
    const withRuns = openUris().filter((each) => server.runs(each).length > 0);
    setContext("inRun", runs.length > 0);
    setContext(
      "logs",
      withRuns.filter((each) => each.scheme !== SCHEME),
    );
    setContext(
      "transcripts",
      withRuns.filter((each) => each.scheme === SCHEME),
    );

    showIncidentCount(incidents, runs);
    const description = describe(runs);
    if (!description) return item.hide();
    Object.assign(item, description, { tooltip: runs.length === 1 ? runs[0]?.verdict : "Pick a run" });
    item.show();
  };
  return vscode.Disposable.from(item, incidents, server.onStatus(update), onTabsChanged(update));
}
