// A notification with a button for work that can be cancelled. In the status bar, that takes two clicks.
import * as vscode from "vscode";
import {
  type LanguageClient,
  type Middleware,
  type ProgressToken,
  WorkDoneProgressCancelNotification,
} from "vscode-languageclient/node";
import { plain } from "./messages";

interface Shown {
  progress: vscode.Progress<{ message?: string }>;
  close(): void;
}

export function showProgress(client: LanguageClient): Middleware["handleWorkDoneProgress"] {
  const shown = new Map<ProgressToken, Shown>();
  // A server that has stopped ends nothing.
  client.onDidChangeState(() => {
    for (const { close } of shown.values()) close();
    shown.clear();
  });
  return (token, news, next) => {
    if (news.kind === "begin" && news.cancellable) {
      const options = { location: vscode.ProgressLocation.Notification, title: plain(news.title), cancellable: true };
      void vscode.window.withProgress(options, (progress, cancellation) => {
        cancellation.onCancellationRequested(() =>
          client.sendNotification(WorkDoneProgressCancelNotification.type, { token }),
        );
        return new Promise<void>((close) => shown.set(token, { progress, close }));
      });
    } else if (news.kind === "report") {
      shown.get(token)?.progress.report({ message: plain(news.message ?? "") });
    } else if (news.kind === "end") {
      shown.get(token)?.close();
      shown.delete(token);
    }
    next(token, news);
  };
}
