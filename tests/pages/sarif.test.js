import assert from "node:assert/strict";
import { createRequire } from "node:module";
import test from "node:test";
import Ajv from "ajv";
import { fixture, trajlint, write } from "./support.js";

const require = createRequire(import.meta.url);
const ajv = new Ajv({ schemaId: "auto", format: "full" }).addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
const validate = ajv.compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

function check(...paths) {
  const log = JSON.parse(trajlint("check", "--hints", "--output-format", "sarif", ...paths).stdout);
  assert.ok(validate(log), ajv.errorsText(validate.errors));
  assert.ok(!validate({ ...log, version: "2" }), "the schema accepts anything");
  return log.runs[0];
}

test("results fit the schema, name known rules and hold no link", () => {
  write("runs/a [é] 100%.jsonl", fixture("stale-edit.jsonl"));
  write("runs/planted.jsonl", fixture("planted-markup.jsonl"));
  const { results, tool } = check("runs");
  assert.equal(results[0].locations[0].physicalLocation.artifactLocation.uri, "runs/a%20%5B%C3%A9%5D%20100%25.jsonl");
  assert.ok(results[0].codeFlows[0].threadFlows[0].locations.length > 1);
  assert.ok(results.every((result) => tool.driver.rules.some((rule) => rule.id === result.ruleId)));
  assert.match(JSON.stringify(results), /PLANTED/);
  assert.doesNotMatch(JSON.stringify(results), /\]\(/);
});

test("a file that cannot be read is a notification", () => {
  const { results, invocations } = check("gone.jsonl");
  assert.deepEqual([results, invocations[0].executionSuccessful], [[], false]);
  assert.match(invocations[0].toolExecutionNotifications[0].message.text, /gone\.jsonl/);
});
