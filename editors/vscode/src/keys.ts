// API keys live in VS Code's secret storage, and reach the server as the environment variables that it reads anyway.
import * as vscode from "vscode";

const SECRET = "keys";
const USUAL_VARIABLES = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GEMINI_API_KEY"];
const OTHER = "Another variable...";

export async function storedKeys(secrets: vscode.SecretStorage): Promise<Record<string, string>> {
  return JSON.parse((await secrets.get(SECRET)) ?? "{}");
}

/** Returns what it did, in words, if it changed anything. */
export async function askForKey(secrets: vscode.SecretStorage): Promise<string | undefined> {
  const keys = await storedKeys(secrets);
  const title = "The variable that your model's key is read from";
  const known = new Set([...Object.keys(keys), ...USUAL_VARIABLES, OTHER]);
  const picked = await vscode.window.showQuickPick([...known], { title });
  const variable = picked === OTHER ? await vscode.window.showInputBox({ title }) : picked;
  if (!variable) return undefined;

  const key = await askAndStore(secrets, variable);
  return key === undefined ? undefined : `${variable} is ${key ? "stored" : "removed"}.`;
}

/** For a key that the running server was not started with. */
export async function keyFor(secrets: vscode.SecretStorage, variable: string): Promise<string | null> {
  return (await storedKeys(secrets))[variable] ?? (await askAndStore(secrets, variable)) ?? null;
}

async function askAndStore(secrets: vscode.SecretStorage, variable: string): Promise<string | undefined> {
  const prompt = "The key is kept in VS Code's secret storage. Leave it empty to keep none.";
  const typed = await vscode.window.showInputBox({ title: variable, prompt, password: true, ignoreFocusOut: true });
  if (typed === undefined) return undefined;
  const key = typed.trim();
  await secrets.store(SECRET, JSON.stringify({ ...(await storedKeys(secrets)), [variable]: key || undefined }));
  return key;
}
