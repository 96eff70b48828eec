// Transcripts, comparisons and rules' pages, as read-only files. VS Code reopens only files after a reload.
import * as vscode from "vscode";
import { keepPlaces } from "./places";
import { requests, SCHEME } from "./protocol";
import type { Server } from "./server";

export function provideDocuments(server: Server): vscode.Disposable {
  const changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const places = keepPlaces();
  // VS Code reads a file again only if this has grown.
  let mtime = Date.now();
  const refuse = () => {
    throw vscode.FileSystemError.NoPermissions();
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changes.event,
    watch: () => vscode.Disposable.from(),
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime, size: 0 }),
    readDirectory: () => [],
    readFile: async (uri) => {
      await server.started;
      const { text } = await server.client.sendRequest(requests.content, { uri: uri.toString() });
      places.note(uri);
      return Buffer.from(text);
    },
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.Disposable.from(
    places,
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, { isCaseSensitive: true, isReadonly: true }),
    server.onRefresh((uri) => {
      mtime = Math.max(mtime + 1, Date.now());
      changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    }),
    vscode.window.onDidChangeTextEditorSelection((event) => expandOnClick(server, event)),
  );
}

function expandOnClick(server: Server, { textEditor, kind }: vscode.TextEditorSelectionChangeEvent): void {
  const { document, selection } = textEditor;
  if (document.uri.scheme !== SCHEME || kind !== vscode.TextEditorSelectionChangeKind.Mouse) return;
  if (!selection.isEmpty || !document.lineAt(selection.active).text.startsWith("⋯")) return;
  void server.execute("expand", { uri: String(document.uri), position: { line: selection.active.line, character: 0 } });
}
