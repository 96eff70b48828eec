// Logs of our own for the pages' tests, in Claude Code's format and in the layout of Terminal-Bench.
import { write } from "./support.js";

/** A turn is the user's words, or `{ say, tool, input, output, fails, subagent }` with the subagent's own turns. */
export function session(turns) {
  const lines = [];
  const add = (turn, parent = null) => {
    const record = (type, message) => lines.push({ type, message, session_id: "s", parent_tool_use_id: parent });
    if (typeof turn === "string") return record("user", { role: "user", content: turn });
    const id = `call-${lines.length}`;
    const content = [];
    if (turn.say) content.push({ type: "text", text: turn.say });
    if (turn.tool) content.push({ type: "tool_use", id, name: turn.tool, input: turn.input });
    const usage = { input_tokens: 10_000, output_tokens: 100 };
    record("assistant", { id: `message-${id}`, role: "assistant", model: "claude-opus-4-5", content, usage });
    for (const inner of turn.subagent ?? []) add(inner, id);
    const result = { type: "tool_result", tool_use_id: id, content: turn.output ?? "", is_error: turn.fails };
    if (turn.tool) record("user", { role: "user", content: [result] });
  };
  lines.push({ type: "system", subtype: "init", session_id: "s", cwd: "/app", tools: [] });
  for (const turn of turns) add(turn);
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

export const bash = (command, output, fails) => ({ tool: "Bash", input: { command }, output, fails });

const TEST_LOG = `============================= test session starts ==============================
=================================== FAILURES ===================================
_________________________________ test_answers _________________________________

    def test_answers():
        url = "http://localhost:3000/sum"
>       assert requests.get(url).ok
E       requests.exceptions.ConnectionError: port=3000: [Errno 111] Connection refused

tests/test_outputs.py:7: ConnectionError
=========================== short test summary info ============================
FAILED tests/test_outputs.py::test_answers - requests.exceptions.ConnectionError
============================== 1 failed in 0.10s ===============================
`;

/** A failed trial leaves its server, at step 3, to die with the agent. */
export function trial(folder, task, passed) {
  const start = { command: "setsid nohup node server.js &", ...(!passed && { command: "node server.js", run_in_background: true }) };
  const turns = [
    bash("ls", "package.json"),
    { tool: "Write", input: { file_path: "/app/server.js", content: "listen(3000);\n" }, output: "File created" },
    { say: "Starting it now.", tool: "Bash", input: start, output: "Command running in background with ID: a1" },
    bash("curl localhost:3000/sum", "4"),
    { say: "The server is running." },
  ];
  const instruction = "Run a server on port 3000, and **leave it running**.";
  const parser_results = { test_answers: passed ? "passed" : "failed" };
  write(`${folder}/${task}/sessions/claude_code.jsonl`, session(turns));
  write(`${folder}/${task}/results.json`, JSON.stringify({ task_id: task, trial_name: task, instruction, is_resolved: passed, parser_results }));
  write(`${folder}/${task}/panes/post-test.txt`, passed ? "1 passed" : TEST_LOG);
}
