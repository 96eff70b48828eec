// Every command of the extension, by its name in package.json.
import * as vscode from "vscode";
import { blameLine } from "./blame";
import { showFixes } from "./fixes";
import { FlowView } from "./flow";
import { IncidentsView } from "./incidents";
import { askForKey } from "./keys";
import { showFailure } from "./messages";
import { compare, diagnoseFile, goToCause, openRun, showChain, showCounterpart } from "./navigation";
import { showChanges, showFileAtStep } from "./past";
import type { Target } from "./protocol";
import type { Server } from "./server";
import { activeUri, targetIn } from "./tabs";

/** An editor's button passes its file; a lens or code action passes a target; the palette passes nothing. */
type Argument = vscode.Uri | Target | undefined;

function targetOf(argument: Argument): Target {
  return argument === undefined || argument instanceof vscode.Uri ? targetIn(argument) : argument;
}

async function setOutcome(server: Server, target: Target): Promise<void> {
  const choices = [
    { label: "Failed", outcome: "failed" },
    { label: "Passed", outcome: "passed" },
    { label: "Unknown", outcome: "unknown", description: "ignore the verifier" },
    { label: "As recorded", outcome: undefined },
  ];
  const choice = await vscode.window.showQuickPick(choices, { title: "How did this run end?" });
  if (choice) await server.execute("setOutcome", { ...target, outcome: choice.outcome });
}

async function setTestOutput(server: Server, target: Target): Promise<void> {
  const [log] = (await vscode.window.showOpenDialog({ title: "The output of the tests that judge this run" })) ?? [];
  if (log) await server.execute("setOutcome", { ...target, testOutput: log.toString() });
}

async function setApiKey(server: Server, secrets: vscode.SecretStorage): Promise<void> {
  const done = await askForKey(secrets);
  if (!done) return;
  await server.start();
  void vscode.window.showInformationMessage(done);
}

/** Opens a copy, because a fork is written beside its original. */
async function openExample({ extensionUri, globalStorageUri }: vscode.ExtensionContext): Promise<void> {
  const copy = vscode.Uri.file(vscode.Uri.joinPath(globalStorageUri, "example.jsonl").fsPath);
  await vscode.workspace.fs.copy(vscode.Uri.joinPath(extensionUri, "dist/example.jsonl"), copy, { overwrite: true });
  await vscode.window.showTextDocument(copy);
}

export function registerCommands(server: Server, context: vscode.ExtensionContext): vscode.Disposable {
  const flow = new FlowView(server, context.extensionUri);
  const incidents = new IncidentsView(server);
  const commands: Record<string, (argument: Argument) => Promise<void>> = {
    goToCause: (argument) => goToCause(server, targetOf(argument)),
    showTranscript: (argument) => showCounterpart(server, targetOf(argument)),
    showRecord: (argument) => showCounterpart(server, targetOf(argument)),
    expand: (argument) => server.execute("expand", targetOf(argument)),
    expandAll: (argument) => server.execute("expand", { ...targetOf(argument), all: true }),
    showFlow: (argument) => flow.show(targetOf(argument)),
    showIncidents: (argument) => incidents.show(targetOf(argument)),
    showFixes: (argument) => showFixes(server, targetOf(argument)),
    showChain: (argument) => showChain(server, targetOf(argument)),
    compare: (argument) => compare(server, targetOf(argument)),
    setOutcome: (argument) => setOutcome(server, targetOf(argument)),
    setTestOutput: (argument) => setTestOutput(server, targetOf(argument)),
    bisect: (argument) => server.execute("bisect", targetOf(argument)),
    fork: (argument) => server.execute("fork", targetOf(argument)),
    rewind: (argument) => server.execute("rewind", targetOf(argument)),
    undoRewind: () => server.execute("undoRewind", { uri: activeUri()?.toString() }),
    confirm: (argument) => server.execute("confirm", targetOf(argument)),
    investigate: (argument) => server.execute("investigate", targetOf(argument)),
    explain: (argument) => server.execute("explain", targetOf(argument)),
    ask: (argument) => server.execute("explain", { ...targetOf(argument), ask: true }),
    chooseModel: () => server.execute("chooseModel", {}),
    takeBackAnswer: (argument) => server.execute("takeBackAnswer", targetOf(argument)),
    takeBackVerdict: (argument) => server.execute("takeBackVerdict", targetOf(argument)),
    diagnoseFile: (argument) => diagnoseFile(server, argument instanceof vscode.Uri ? argument : undefined),
    openRun: () => openRun(server),
    search: () => openRun(server),
    blame: () => blameLine(server),
    showRequestChanges: (argument) => showChanges(server, targetOf(argument), "request"),
    showSessionChanges: (argument) => showChanges(server, targetOf(argument), "session"),
    showFileAtStep: (argument) => showFileAtStep(server, targetOf(argument)),
    openExample: () => openExample(context),
    setApiKey: () => setApiKey(server, context.secrets),
    restart: () => server.start(),
  };
  const registrations = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`trajlint.${name}`, async (argument: Argument) => {
      try {
        await command(argument);
      } catch (error) {
        showFailure(error);
      }
    }),
  );
  return vscode.Disposable.from(flow, incidents, ...registrations);
}
