// The server's own messages; see docs/protocol.md.
import { type Location, NotificationType, type Position, RequestType } from "vscode-languageclient/node";

export interface Target {
  /** A log or a transcript. */
  uri: string;
  position?: Position;
  run?: number;
}

export interface Run {
  /** The log. */
  uri: string;
  run: number;
  transcript: string;
  format: string;
  title: string;
  steps: number;
  outcome: "passed" | "failed" | "unknown";
  verdict: string;
  severity: "error" | "warning" | null;
  step: number | null;
  incidents: number;
  branch: string | null;
  fork: boolean;
  cost: string | null;
  modified?: number;
}

export interface Link {
  role: "context" | "cause" | "effect" | "symptom";
  step: number | null;
  text: string;
  location: Location;
}

export interface Incident {
  kind: "failure" | "correction";
  step: number | null;
  stepsBefore: number;
  message: string;
  location: Location;
  causes: Cause[];
  repaired: number | null;
  fate: string;
}

export interface Cause {
  step: number;
  why: string;
  shown: boolean;
  location: Location;
}

export interface Blame {
  step: number;
  markdown: string;
  location: Location;
}

export interface Hit {
  /** The run's. */
  title: string;
  details: string;
  label: string;
  text: string;
  place: object;
}

export type Scope = "step" | "request" | "session";

export interface Changes {
  title: string;
  files: { name: string; before: string; after: string; doubt: string | null }[];
  caveat: string | null;
}

export interface PastFile {
  title: string;
  text: string;
  doubt: string | null;
  /** The project's file. */
  now: string | null;
}

export interface Status {
  uri: string;
  runs: Run[];
  error?: string;
}

export interface Preview {
  title: string;
  diff: string;
  uris: string[];
}

export type Consent = "given" | "refused" | "unsaved";

export interface Input {
  prompt: string;
  value: string;
}

export interface Terminal {
  command: string[];
  folder: string;
}

export const SCHEME = "trajlint";

export const requests = {
  preview: new RequestType<Preview, Consent, void>("trajlint/preview"),
  input: new RequestType<Input, string | null, void>("trajlint/input"),
  terminal: new RequestType<Terminal, boolean, void>("trajlint/terminal"),
  runs: new RequestType<{ uri: string }, Run[], void>("trajlint/runs"),
  recentRuns: new RequestType<{ limit?: number }, Run[], void>("trajlint/recentRuns"),
  content: new RequestType<{ uri: string }, { text: string }, void>("workspace/textDocumentContent"),
  refresh: new RequestType<{ uri: string }, null, void>("workspace/textDocumentContent/refresh"),
  compare: new RequestType<{ a: Target; b: Target }, { uri: string }, void>("trajlint/compare"),
  counterpart: new RequestType<Target, Location, void>("trajlint/counterpart"),
  step: new RequestType<Target & { step?: number }, Location | null, void>("trajlint/step"),
  chain: new RequestType<Target, Link[], void>("trajlint/chain"),
  incidents: new RequestType<Target, Incident[], void>("trajlint/incidents"),
  blame: new RequestType<{ uri: string; line: number; text: string }, Blame | null, void>("trajlint/blame"),
  search: new RequestType<{ query: string; allProjects: boolean }, { hits: Hit[]; more: boolean }, void>(
    "trajlint/search",
  ),
  hit: new RequestType<object, Location, void>("trajlint/hit"),
  changes: new RequestType<Target & { scope: Scope }, Changes, void>("trajlint/changes"),
  files: new RequestType<Target, string[], void>("trajlint/files"),
  file: new RequestType<Target & { name: string }, PastFile, void>("trajlint/file"),
  flow: new RequestType<Target, { run: Run; html: string }, void>("trajlint/flow"),
};

export const notifications = {
  watch: new NotificationType<{ uri: string }>("trajlint/watch"),
  unwatch: new NotificationType<{ uri: string }>("trajlint/unwatch"),
  status: new NotificationType<Status>("trajlint/status"),
  changedOnDisk: new NotificationType<{ uri: string }>("trajlint/changedOnDisk"),
  save: new NotificationType<{ uri: string }>("trajlint/save"),
};

/** What the flow view's page tells the extension. */
export type FlowMessage = { step: number };
