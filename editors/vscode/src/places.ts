// Keeps the reader's place when a transcript changes. VS Code replaces all from the first changed line to the last.
import * as vscode from "vscode";

/** Trace text is indented, so only a step's own heading looks like this. */
const STEP = /^(?:↳ )*Step \d+(?= ·| to |$)/;

interface Place {
  lines: string[];
  top: vscode.Position;
  selection: vscode.Selection;
}

/** The same line of the same step; where that is gone, the line as far into the step. */
function moved(position: vscode.Position, before: string[], after: string[]): vscode.Position {
  let start = position.line;
  while (start > 0 && !STEP.test(before[start] ?? "")) start--;
  const step = STEP.exec(before[start] ?? "")?.[0];
  const found = step ? after.findIndex((line) => STEP.exec(line)?.[0] === step) : 0;
  const expected = (found < 0 ? start : found) + position.line - start;
  const text = before[position.line];
  for (let distance = 0; distance <= 50 && !text?.startsWith("⋯"); distance++) {
    const line = [expected + distance, expected - distance].find((line) => after[line] === text);
    if (line !== undefined) return position.with(line);
  }
  return position.with(expected);
}

function restore(editor: vscode.TextEditor, { lines, top, selection }: Place): void {
  const now = editor.document.getText().split("\n");
  editor.selection = new vscode.Selection(moved(selection.anchor, lines, now), moved(selection.active, lines, now));
  const wanted = moved(top, lines, now);
  // At the very top, the lens above the first line is to stay in sight.
  if (top.line === 0) return;
  editor.revealRange(new vscode.Range(wanted, wanted), vscode.TextEditorRevealType.AtTop);
}

export function keepPlaces(): vscode.Disposable & { note(uri: vscode.Uri): void } {
  /** By URI, the editors that showed it last. Those of a hidden tab keep their last cursor and scroll. */
  const editors = new Map<string, vscode.TextEditor[]>();
  const places = new Map<vscode.TextEditor, Place>();
  const returning = new WeakMap<vscode.TextEditor, Place>();
  const isVisible = (editor: vscode.TextEditor) => vscode.window.visibleTextEditors.includes(editor);

  /** Call it before the text changes. */
  const note = (uri: vscode.Uri) => {
    for (const editor of editors.get(String(uri)) ?? []) {
      const top = editor.visibleRanges[0]?.start;
      if (!top || (!isVisible(editor) && places.has(editor))) continue;
      places.set(editor, { lines: editor.document.getText().split("\n"), top, selection: editor.selection });
    }
  };

  /** A tab that comes back is at the top, until VS Code puts it where it was or where a jump leads. */
  const onMoved = (editor: vscode.TextEditor) => {
    const place = returning.get(editor);
    if (!place || !editor.visibleRanges[0]?.start.line) return;
    returning.delete(editor);
    if (place.selection.active.line === editor.selection.active.line) restore(editor, place);
  };

  const onShown = (visible: readonly vscode.TextEditor[]) => {
    const transcripts = visible.filter(({ document }) => document.uri.scheme === "trajlint");
    for (const editor of transcripts) {
      const uri = String(editor.document.uri);
      for (const hidden of editors.get(uri)?.filter((each) => !isVisible(each)) ?? []) {
        const place = places.get(hidden);
        if (place) returning.set(editor, place);
        places.delete(hidden);
        onMoved(editor);
      }
      editors.set(
        uri,
        transcripts.filter(({ document }) => document === editor.document),
      );
    }
  };

  onShown(vscode.window.visibleTextEditors);
  const subscriptions = vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(onShown),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => onMoved(textEditor)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      for (const [editor, place] of places) {
        if (editor.document !== document || !isVisible(editor)) continue;
        restore(editor, place);
        places.delete(editor);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      for (const editor of editors.get(String(uri)) ?? []) places.delete(editor);
      editors.delete(String(uri));
    }),
  );
  return { note, dispose: () => subscriptions.dispose() };
}
