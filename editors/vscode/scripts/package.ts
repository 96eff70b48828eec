// Builds trajlint.vsix: npm run package -- [--binary PATH] [--target linux-x64]
import { cpSync, rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { buildSync } from "esbuild";

const options = { binary: { type: "string" }, target: { type: "string" } } as const;
const { binary, target } = parseArgs({ options }).values;

for (const folder of ["bin", "dist"]) rmSync(folder, { recursive: true, force: true });
const shared = { bundle: true, minify: true };
buildSync({ ...shared, entryPoints: ["src/extension.ts"], outdir: "dist", platform: "node", external: ["vscode"] });
buildSync({ ...shared, entryPoints: ["src/webview/flow.ts"], outdir: "dist/webview" });
cpSync("../../fixtures/stale-edit.jsonl", "dist/example.jsonl");
cpSync("../../LICENSE", "LICENSE");
if (binary) cpSync(binary, binary.endsWith(".exe") ? "bin/trajlint.exe" : "bin/trajlint", { dereference: true });

void createVSIX({ packagePath: "trajlint.vsix", target, dependencies: false, allowMissingRepository: true });
