import * as vscode from "vscode";
import { SCHEME } from "./protocol";

const LANGUAGE = "trajlint-transcript";

/** Transcripts get a language of their own: as Markdown, other extensions would preview them and follow their links. */
export function claimTranscripts(): vscode.Disposable {
  const claim = (document: vscode.TextDocument) => {
    const { scheme, authority } = document.uri;
    if (scheme === SCHEME && authority === "transcript" && document.languageId !== LANGUAGE) {
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  };
  vscode.workspace.textDocuments.forEach(claim);
  return vscode.workspace.onDidOpenTextDocument(claim);
}
