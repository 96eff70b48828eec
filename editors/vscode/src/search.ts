// The picker of runs. What is typed also searches all that was said and done in them.
import * as vscode from "vscode";
import { plain } from "./messages";
import { type Hit, type Run, requests } from "./protocol";
import { counted, runItem } from "./runs";
import type { Server } from "./server";

const TITLE = "Open a run, or search the sessions";
const SHORTEST_QUERY = 3;
const TYPING_PAUSE_MS = 250;

export type Choice = vscode.QuickPickItem & { run?: Run; hit?: Hit };

function hitItem(hit: Hit): Choice {
  return {
    hit,
    label: plain(hit.text),
    detail: plain(`${hit.label} · ${hit.details} · ${hit.title}`),
    alwaysShow: true,
  };
}

/** `runs` can take a while for a long history, and the search does not wait for them. `last` ends the list. */
export function pickRunOrHit(server: Server, runs: Promise<Run[]>, last: Choice): Promise<Choice | undefined> {
  const picker = vscode.window.createQuickPick<Choice>();
  let listed: Choice[] = [];
  let hits: Choice[] = [];
  let allProjects = false;
  let current = new vscode.CancellationTokenSource();

  const fill = () => {
    picker.items = [...listed, ...hits, last];
  };
  const search = async ({ token }: vscode.CancellationTokenSource, query: string) => {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    if (token.isCancellationRequested) return;
    picker.busy = true;
    const found = await server.client
      .sendRequest(requests.search, { query, allProjects }, token)
      .catch((error: Error) => error);
    if (token.isCancellationRequested) return;
    picker.busy = false;
    if (found instanceof Error) {
      picker.title = plain(found.message);
      return;
    }
    const count = `${found.more ? "The first " : ""}${counted(found.hits.length, "hit")}`;
    picker.title = `${count} in ${allProjects ? "all projects" : "this project"}`;
    hits = found.hits.map(hitItem);
    fill();
  };
  const restart = () => {
    current.cancel();
    current = new vscode.CancellationTokenSource();
    hits = [];
    picker.title = TITLE;
    picker.busy = false;
    fill();
    if (picker.value.trim().length >= SHORTEST_QUERY) void search(current, picker.value);
  };

  picker.placeholder = "Words, and file:pool.py in:errors since:3d until:2026-01-31";
  picker.matchOnDetail = true;
  picker.buttons = [{ iconPath: new vscode.ThemeIcon("globe"), tooltip: "Search all projects, or only this one" }];
  picker.onDidTriggerButton(() => {
    allProjects = !allProjects;
    restart();
  });
  picker.onDidChangeValue(restart);
  restart();
  picker.busy = true;
  picker.show();

  return new Promise<Choice | undefined>((resolve, reject) => {
    runs.then((runs) => {
      listed = runs.map(runItem);
      picker.busy = false;
      fill();
    }, reject);
    picker.onDidAccept(() => resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => {
    current.cancel();
    picker.dispose();
  });
}
