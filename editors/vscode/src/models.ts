// VS Code's own language models, lent to the server; and asking the user which model to use.
import * as vscode from "vscode";
import { type LanguageClient, NotificationType, RequestType, ResponseError } from "vscode-languageclient/node";
import { keyFor } from "./keys";
import { plain } from "./messages";

interface Listed {
  id: string;
  name: string;
  vendor: string;
  maxInputTokens: number;
}

interface Offer {
  message: string;
  choices: { name: string; recipient: string }[];
}

interface Completion {
  id: number;
  model: string;
  prompt: string;
}

const REQUEST_FAILED = -32803;
const JUSTIFICATION = "To explain the agent's run that you asked about.";

function idOf(model: vscode.LanguageModelChat): string {
  return `${model.vendor}/${model.id}`;
}

async function list(): Promise<Listed[]> {
  const models = await vscode.lm.selectChatModels();
  return models.map((it) => ({ id: idOf(it), name: it.name, vendor: it.vendor, maxInputTokens: it.maxInputTokens }));
}

async function choose({ message, choices }: Offer): Promise<number | null> {
  const items = choices.map(({ name, recipient }, index) => ({
    label: plain(name),
    description: plain(`to ${recipient}`),
    index,
  }));
  const options = { title: "Which model? The choice is remembered", placeHolder: message, ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options))?.index ?? null;
}

async function complete({ model: id, prompt }: Completion, token: vscode.CancellationToken): Promise<string> {
  const model = (await vscode.lm.selectChatModels()).find((each) => idOf(each) === id);
  if (!model) throw new Error(`${id} is no longer there`);
  // The server only estimates, and folds the run further on these words.
  const tokens = await model.countTokens(prompt, token);
  if (tokens > model.maxInputTokens) throw new Error(`prompt is too long: ${tokens} tokens > ${model.maxInputTokens}`);
  if (token.isCancellationRequested) throw new vscode.CancellationError();

  const messages = [vscode.LanguageModelChatMessage.User(prompt)];
  const response = await model.sendRequest(messages, { justification: JUSTIFICATION }, token);
  let text = "";
  for await (const part of response.text) text += part;
  return text;
}

function reasonOf(error: unknown): string {
  if (error instanceof vscode.LanguageModelError && error.code === "NoPermissions") {
    return 'trajlint was not allowed to use it; "trajlint: Choose a Model..." offers others';
  }
  return error instanceof Error ? error.message : String(error);
}

export function lendModels(client: LanguageClient, secrets: vscode.SecretStorage): void {
  const running = new Map<number, vscode.CancellationTokenSource>();
  client.onRequest(new RequestType<object, Listed[], void>("trajlint/models"), list);
  client.onRequest(new RequestType<Offer, number | null, void>("trajlint/chooseModel"), choose);
  client.onRequest(new RequestType<{ variable: string }, string | null, void>("trajlint/key"), ({ variable }) =>
    keyFor(secrets, variable),
  );
  client.onRequest(new RequestType<Completion, string, void>("trajlint/complete"), async (completion) => {
    const cancellation = new vscode.CancellationTokenSource();
    running.set(completion.id, cancellation);
    try {
      return await complete(completion, cancellation.token);
    } catch (error) {
      throw new ResponseError(REQUEST_FAILED, reasonOf(error));
    } finally {
      running.delete(completion.id);
      cancellation.dispose();
    }
  });
  client.onNotification(new NotificationType<{ id: number }>("trajlint/cancelCompletion"), ({ id }) =>
    running.get(id)?.cancel(),
  );
}
