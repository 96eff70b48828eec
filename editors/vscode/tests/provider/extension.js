// A model for `vscode.lm` that does what `model/script` in the home folder says, and notes what it gets beside that.
const { appendFileSync, readFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { join } = require("node:path");
const vscode = require("vscode");

const file = (name) => join(homedir(), "model", name);

async function respond(_model, messages, _options, progress) {
  const script = readFileSync(file("script"), "utf8");
  if (script === "refuse") throw vscode.LanguageModelError.NoPermissions();
  appendFileSync(file("events"), `${JSON.stringify(messages[0].content[0].value)}\n`);
  if (script === "hang") await new Promise(() => {});
  progress.report(new vscode.LanguageModelTextPart(script));
}

exports.activate = () => {
  const model = { id: "one", name: "Scripted One", family: "one", version: "1", capabilities: {} };
  vscode.lm.registerLanguageModelChatProvider("scripted", {
    provideLanguageModelChatInformation: () => [{ ...model, maxInputTokens: 64_000, maxOutputTokens: 4000 }],
    provideLanguageModelChatResponse: respond,
    provideTokenCount: async (_model, text) => Math.ceil(String(text).length / 4),
  });
};
