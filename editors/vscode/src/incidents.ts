// The side view of the active run's incidents, each with its causes under it.
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import { showFailure } from "./messages";
import { type Cause, type Incident, requests, type Target } from "./protocol";
import { colouredIcon } from "./runs";
import type { Server } from "./server";
import { activeUri, onTabsChanged, openUris, targetIn } from "./tabs";

const VIEW = "trajlint.incidents";
const GO_TO = "trajlint.goToLocation";

/** The ids keep the selection, and what is folded, while the log grows. */
type Row = { id: string; incident: Incident } | { id: string; cause: Cause };

function iconOf({ kind, repaired }: Incident): vscode.ThemeIcon {
  if (repaired === null) return colouredIcon(kind === "failure" ? "error" : "report", "problemsErrorIcon.foreground");
  return colouredIcon(kind === "failure" ? "pass" : "comment", "testing.iconPassed");
}

/** An error is centred, so that its command shows above it; a cause is read downwards. */
function goTo(location: Location, centred: boolean): vscode.Command {
  return { title: "Go There", command: GO_TO, arguments: [location, centred] };
}

/** A side bar has no room for the quotes around code; the tooltip has them. */
function brief(text: string): string {
  return text.replaceAll("`", "");
}

// Labels, descriptions and tooltips that are strings are drawn as plain text.
function incidentItem(incident: Incident): vscode.TreeItem {
  const { step, stepsBefore, message, fate, causes } = incident;
  const label = step === null ? `After ${stepsBefore}: ${message}` : `${step}: ${message}`;
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  return {
    label: brief(label),
    description: fate,
    tooltip: `${message}\n\nAfterwards: ${fate}`,
    iconPath: iconOf(incident),
    contextValue: "incident",
    collapsibleState: causes.length > 0 ? Expanded : None,
    command: goTo(incident.location, true),
  };
}

function causeItem({ step, why, shown, location }: Cause): vscode.TreeItem {
  return {
    label: `${shown ? "Cause" : "Likely"}: step ${step}`,
    description: brief(why),
    tooltip: `${shown ? "Caused" : "Likely caused"} by step ${step}, which ${why}`,
    iconPath: new vscode.ThemeIcon("target"),
    command: goTo(location, false),
  };
}

export class IncidentsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;
  private target?: Target;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.view,
      vscode.commands.registerCommand(GO_TO, (location: Location, centred: boolean) =>
        server.show(location, { centred }).catch(showFailure),
      ),
      vscode.commands.registerCommand("trajlint.explainIncident", ({ incident }: { incident: Incident }) =>
        server.execute("explain", { ...this.target, step: incident.step ?? Math.max(incident.stepsBefore, 1) }),
      ),
      onTabsChanged(() => this.follow()),
      server.onStatus(({ uri }) => {
        this.follow();
        if (String(vscode.Uri.parse(uri)) === this.target?.uri) this.changed.fire();
      }),
    );
  }

  async show(target: Target): Promise<void> {
    // The server spells a URI in its own way.
    this.list({ ...target, uri: String(vscode.Uri.parse(target.uri)) });
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) {
      const causes = "incident" in parent ? parent.incident.causes : [];
      return causes.map((cause) => ({ id: `${parent.id} ${cause.step}`, cause }));
    }
    const { target } = this;
    if (!target) return [];
    const incidents = await this.server.client.sendRequest(requests.incidents, target);
    return incidents.map((incident, index) => ({ id: `${target.uri} ${index}`, incident }));
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return { id: row.id, ...("incident" in row ? incidentItem(row.incident) : causeItem(row.cause)) };
  }

  /** The list stays while the user looks at a file that holds no run, such as the source that an undo changes. */
  private follow(): void {
    const holdsRun = (uri: vscode.Uri) => this.server.runs(uri).length > 0;
    const active = activeUri();
    if (active && holdsRun(active)) {
      if (String(active) !== this.target?.uri) this.list(targetIn(active));
    } else if (this.target && !openUris().some((uri) => String(uri) === this.target?.uri && holdsRun(uri))) {
      this.list(undefined);
    }
  }

  private list(target: Target | undefined): void {
    this.target = target;
    this.view.description = target && vscode.Uri.parse(target.uri).path.split("/").at(-1);
    void vscode.commands.executeCommand("setContext", "trajlint.listsRun", target !== undefined);
    this.changed.fire();
  }
}
