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

  const prompt = "Kept in VS Code's secret storage. Leave it empty to remove the key.";
  const key = await vscode.window.showInputBox({ title: variable, prompt, password: true, ignoreFocusOut: true });
  if (key === undefined) return undefined;
  await secrets.store(SECRET, JSON.stringify({ ...keys, [variable]: key.trim() || undefined }));
  return `${variable} is ${key.trim() ? "stored" : "removed"}.`;
}
