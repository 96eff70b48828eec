// Keeps a decisive step's hover readable. VS Code puts each diagnostic above the hover, with all its related places.
import * as vscode from "vscode";

/** Moves the related places of a decisive step's diagnostics to the first line, so the Problems view still has them. */
export function uncoverDecisiveSteps(diagnostics: vscode.Diagnostic[]): vscode.Diagnostic[] {
  const decisive = diagnostics.filter(({ code }) => code === "decisive-step");
  const chains = decisive.flatMap(({ range, message, source }) => {
    const here = diagnostics.filter((each) => each.range.start.isEqual(range.start));
    const related = here.flatMap((each) => each.relatedInformation ?? []);
    if (related.length === 0 || range.start.line === 0) return [];
    for (const each of here) each.relatedInformation = undefined;
    const title = `The chain and the evidence for ${message.split(":")[0]}`;
    const chain = new vscode.Diagnostic(new vscode.Range(0, 0, 0, 1), title, vscode.DiagnosticSeverity.Information);
    return Object.assign(chain, { source, relatedInformation: related });
  });
  return [...diagnostics, ...chains];
}
