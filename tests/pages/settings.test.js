import assert from "node:assert/strict";
import test from "node:test";
import Ajv from "ajv";
import { trajlint } from "./support.js";

const fits = (settings, ...flags) =>
  new Ajv({ unknownFormats: ["uint", "uint64"] }).validate(JSON.parse(trajlint("schema", ...flags).stdout), settings);

test("the schema knows the rules and their levels", () => {
  const rules = [{ loop: "error" }, { lop: "error" }, { loop: "fatal" }];
  assert.deepEqual(rules.map((rules) => fits({ rules })), [true, false, false]);
});

test("only the user's own file may set up a model", () => {
  const settings = { model: { name: "small" } };
  assert.deepEqual([fits(settings), fits(settings, "--user")], [false, true]);
});
