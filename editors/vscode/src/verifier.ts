// Go to definition in a verifier's log, which is no file that the server is sent.
import * as vscode from "vscode";
import { DefinitionRequest } from "vscode-languageclient/node";
import type { Server } from "./server";

const NAMES = "**/{verifier/test-stdout.txt,panes/post-test.txt,test_output.txt}";

export function followVerifierLogs(server: Server): vscode.Disposable {
  const provider: vscode.DefinitionProvider = {
    provideDefinition: async ({ uri }, { line, character }) => {
      await server.started;
      const params = { textDocument: { uri: String(uri) }, position: { line, character } };
      const found = await server.client.sendRequest(DefinitionRequest.type, params);
      return server.client.protocol2CodeConverter.asDefinitionResult(found);
    },
  };
  return vscode.languages.registerDefinitionProvider({ scheme: "file", pattern: NAMES }, provider);
}
