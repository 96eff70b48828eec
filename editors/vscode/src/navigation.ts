// Commands that move between runs, and within one.
import * as vscode from "vscode";
import { plain } from "./messages";
import { type Run, requests, type Target } from "./protocol";
import { oneOf, openTranscript, pickRun, runItem } from "./runs";
import { pickRunOrHit } from "./search";
import type { Server } from "./server";
import { activeUri, openUris } from "./tabs";

const BROWSE = { label: "$(folder-opened) Another file...", alwaysShow: true, run: undefined };

export async function goToCause(server: Server, target: Target): Promise<void> {
  const location = await server.client.sendRequest(requests.step, target);
  if (!location) throw new Error("this run has no decisive step");
  await server.show(location);
}

export async function showCounterpart(server: Server, target: Target): Promise<void> {
  const runs = server.runs(vscode.Uri.parse(target.uri));
  if (runs.length > 1 && !target.position) return openTranscript(await pickRun(runs));
  await server.show(await server.client.sendRequest(requests.counterpart, target));
}

/** Lists the chain's links, and shows each as the selection passes over it. */
export async function showChain(server: Server, target: Target): Promise<void> {
  const links = await server.client.sendRequest(requests.chain, target);
  if (links.length === 0) throw new Error("this run has no causal chain");
  const items = links.map(({ role, step, text, location }) => ({
    label: step === null ? role : `Step ${step}`,
    description: step === null ? "" : role,
    detail: plain(text),
    location,
  }));
  // Centred, since the list covers the top of the editor.
  const onDidSelectItem = (item: (typeof items)[number]) =>
    server.show(item.location, { preserveFocus: true, centred: true });
  const picked = await vscode.window.showQuickPick(items, { title: "Causal chain", onDidSelectItem });
  if (picked) await server.show(picked.location);
}

/** For a file of any type or size: the server reads it from the disk. */
export async function diagnoseFile(server: Server, uri: vscode.Uri | undefined): Promise<void> {
  await openTranscript(await runIn(server, uri ?? activeUri()));
}

export async function openRun(server: Server): Promise<void> {
  const picked = await pickRunOrHit(server, knownRuns(server), BROWSE);
  if (picked?.hit) await server.show(await server.client.sendRequest(requests.hit, picked.hit.place));
  else if (picked) await openTranscript(picked.run ?? (await runIn(server)));
}

export async function compare(server: Server, target: Target): Promise<void> {
  const run = await runIn(server, vscode.Uri.parse(target.uri));
  const other = run && (await chooseOther(server, run));
  if (!run || !other) return;
  const sides = { a: { uri: run.transcript }, b: { uri: other.transcript } };
  const { uri } = await server.client.sendRequest(requests.compare, sides);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { preview: false });
}

/** The runs of a file, which is asked for if there is none. */
async function runIn(server: Server, file?: vscode.Uri): Promise<Run | undefined> {
  const uri = file ?? (await vscode.window.showOpenDialog({ title: "An agent's log" }))?.[0];
  if (!uri) return undefined;
  const known = server.runs(uri);
  return oneOf(known.length > 0 ? known : await server.client.sendRequest(requests.runs, { uri: uri.toString() }));
}

/** The open logs' runs, and the project's. */
async function knownRuns(server: Server): Promise<Run[]> {
  const open = [activeUri() ?? [], openUris()].flat().flatMap((uri) => server.runs(uri));
  const recent = await server.client.sendRequest(requests.recentRuns, {});
  return [...new Map([...open, ...recent].map((run) => [run.transcript, run])).values()];
}

async function chooseOther(server: Server, except: Run): Promise<Run | undefined> {
  const runs = (await knownRuns(server)).filter((run) => run.transcript !== except.transcript);
  const options = { title: "Compare with", matchOnDetail: true };
  const picked = await vscode.window.showQuickPick([...runs.map(runItem), BROWSE], options);
  return picked && (picked.run ?? runIn(server));
}
