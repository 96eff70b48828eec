// The HTML reports in Chromium and Firefox, with the network off.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { bash, session, trial } from "./logs.js";
import { browsers, fixture, folder, trajlint, write } from "./support.js";

const KEY = `ghp_${"a1B2".repeat(9)}`;
const BREAKOUT = "</script></style></svg></pre></title><script>document.title=1</script>";
const hostile = fixture("planted-markup.jsonl").replaceAll("[PLANTED](command", `${KEY} ${BREAKOUT} [PLANTED](command`);
const demo = fixture("stale-edit.jsonl");
const chat = (steps) => {
  const turn = (id) => [
    { role: "assistant", tool_calls: [{ id, function: { name: "bash", arguments: `{"command": "cat part_${id}.py"}` } }] },
    { role: "tool", tool_call_id: id, content: "pass" },
  ];
  const turns = Array.from({ length: steps }, (_, index) => turn(`${index}`)).flat();
  return JSON.stringify({ messages: [{ role: "user", content: "Read it all." }, ...turns] });
};
const team = (culprit) => {
  const history = [
    { name: "Manager", role: "assistant", content: `How many moons has Mars? ${culprit}, find out.` },
    { name: culprit, role: "assistant", content: "I will assume that it has 3 moons, as a placeholder." },
    { name: "Manager", role: "assistant", content: "FINAL ANSWER: 3" },
  ];
  return JSON.stringify({ question: "How many moons has Mars?", ground_truth: "2", is_correct: false, history });
};
const file_path = "/app/cart.py";
const edit = (old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string }, output: "Updated" });
const todos = [
  { content: "Write the cart", status: "completed" },
  { content: "Round the total", status: "in_progress" },
];
const LONG_OUTPUT = Array.from({ length: 900 }, (_, index) => `row ${index} ${index === 450 ? "x".repeat(900) : ""}.`).join("\n");
const cart = session([
  "Write a cart.",
  { tool: "Write", input: { file_path, content: "def total(prices):\n    return 0\n" }, output: `File created successfully at: ${file_path}` },
  { tool: "Read", input: { file_path: "/app/notes.txt" }, output: "     1\tprices are in cents" },
  { tool: "TodoWrite", input: { todos }, output: "Noted" },
  { tool: "Task", input: { description: "Find callers", prompt: "Who calls it?" }, output: "Nobody.", subagent: [bash("grep -r total .", "cart.py")] },
  { say: "## Done\n\n- **One** file, `__init__` untouched" },
  "Now sum the prices.",
  edit("return 0", "return add(prices)"),
  bash("pytest", "cart.py:2: in total\nE   NameError: name 'add' is not defined\nFAILED test_cart.py::test_total\n1 failed in 0.1s", true),
  edit("return add(prices)", "return sum(prices)"),
  bash("pytest", "1 passed in 0.1s"),
  bash("python dump.py", LONG_OUTPUT),
]);

write("demo.jsonl", demo);
write("cart.jsonl", cart);
const MESSAGE = "Please round the total. ".repeat(8);
write("team.jsonl", session([
  "Ship it.",
  bash("gh pr view --json body", JSON.stringify({ body: `${"word ".repeat(80)}\nsecond line`, files: 2 })),
  bash("git show", "commit 1a2b\n\ndiff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-The old price. \n+The old price."),
  { tool: "Send", input: { message: MESSAGE, content: MESSAGE }, output: "Sent" },
  { tool: "List", input: {}, output: "None" },
  bash(`git commit -m "$(cat <<'EOF'\nRound for 2 places\nEOF\n)"`, "1 file changed"),
  { tool: "Read", input: { file_path }, output: '  9\t    """\n 10\tdef total():\n 11\t    """Sums."""' },
  bash("rm -rf old", "Hook PreToolUse:Bash denied this tool", true),
  "<task-notification>\n<task-id>a1</task-id>\n<summary>Audit done</summary>\n</task-notification>",
  { say: "Shipped." },
  "Stop hook feedback:\n[trajlint guard] Look again.",
  { say: "It is shipped." },
]));
write("long.json", chat(500));
write("hostile/'><b>PLANTED.jsonl", hostile);
write("hostile/second.jsonl", hostile);
for (const name of ["Searcher", "Coder"]) write(`teams/${name}.json`, team(name));
for (let number = 1; number <= 250; number++) write(`many/${number}.json`, number % 50 ? chat(1 + (number % 7)) : demo);
for (const [task, first, second] of [["sum", true, false], ["echo", false, true], ["ping", true, true]]) {
  trial("sweeps/old", task, first);
  trial("sweeps/new", task, second);
}

const reports = new Map();
function report(...args) {
  if (reports.has(`${args}`)) return reports.get(`${args}`);
  const name = `report ${reports.size}.html`;
  const { status, stderr } = trajlint(...args, "-o", name);
  assert.equal(status, 0, stderr);
  reports.set(`${args}`, pathToFileURL(join(folder, name)).href);
  return reports.get(`${args}`);
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const visibleRuns = (page) => texts(page, "#runs tbody td:first-child");
const focusedStep = (page) => page.evaluate(() => document.activeElement.dataset.step);
const isOpen = (page, selector) => page.$eval(selector, (it) => it.open);
const hash = (page) => page.evaluate(() => location.hash);
const waitInSight = (page, selector) =>
  page.waitForFunction((selector) => {
    const element = document.querySelector(selector);
    const { top } = element?.getBoundingClientRect() ?? {};
    return element?.checkVisibility() && top >= 0 && top < innerHeight;
  }, selector);

for (const [name, { launch, options }] of Object.entries(browsers)) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser.close());

    /** The test fails if the page asks for anything but a page that it was led to, or logs an error. */
    async function open(t, url) {
      const page = await browser.newPage(options);
      const troubles = [];
      page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
      page.on("console", (message) => troubles.push(message.text()));
      page.on("pageerror", (error) => troubles.push(error.message));
      t.after(async () => {
        await page.close();
        assert.deepEqual(troubles, []);
      });
      await page.goto(url);
      return page;
    }

    test("a request has its net diff, incidents, tokens and cost", async (t) => {
      const page = await open(t, report("report", "cart.jsonl"));
      await page.click("#requests a >> text=Now sum the prices.");
      await waitInSight(page, "#request-2");
      assert.match(await page.textContent("#request-2 .about"), /steps 7 to 11\s+50\.0k tokens in, 500 out, about \$0\.26/);
      await page.click("#request-2 summary >> text=cart.py");
      assert.deepEqual(await texts(page, "#request-2 :is(.added, .removed):visible"), ["    return 0\n", "    return sum(prices)\n"]);
      assert.match(await page.textContent("#request-2 .incidents"), /NameError.*caused by step 7; repaired by step 9/);
      await page.click("#request-2 .incidents a >> text=step 9");
      await waitInSight(page, "#step-9");
    });

    test("steps are cards with prose, code, diffs, lists and subagents, and reads start closed", async (t) => {
      const page = await open(t, `${report("report", "cart.jsonl")}#step-1`);
      assert.deepEqual([await isOpen(page, "#step-1"), await isOpen(page, "#step-2")], [true, false]);
      await page.waitForSelector("#step-1 .added .code-keyword >> text=def");
      await page.click("#step-2 .subject");
      assert.ok(await page.isVisible("text=prices are in cents"));
      assert.deepEqual(await texts(page, "#step-3 .todos [data-status=in_progress]"), ["Round the total"]);
      await page.click("#step-4 .subagent > summary");
      assert.ok(await page.isVisible("#step-4 .call #step-5"));
      assert.deepEqual(await texts(page, "#step-6 .prose :is(h4, li strong, code)"), ["Done", "One", "__init__"]);
      assert.deepEqual(await texts(page, "#step-7 .quoted"), ["return add(prices)\n"]);
      assert.deepEqual(await texts(page, "#step-7 :is(.added, .removed)"), ["return 0\n", "return add(prices)\n"]);
    });

    test("JSON is laid out, a diff marks what changed in a line, and nothing empty or repeated is shown", async (t) => {
      const page = await open(t, report("report", "team.jsonl"));
      assert.match(await page.textContent("#step-1 .result pre"), /\n {4}second line",\n {2}"files":2\n/);
      assert.deepEqual(await texts(page, "#step-2 .removed mark"), [" "]);
      assert.deepEqual(await texts(page, "#step-3 .caption"), [`message ${MESSAGE}`, "content: the same as message"]);
      assert.deepEqual(await texts(page, "#step-4 pre"), ["None\n"]);
    });

    test("a commit's message is not coloured as code, nor code as a docstring", async (t) => {
      const page = await open(t, `${report("report", "team.jsonl")}#step-5`);
      await page.waitForSelector("#step-5 .code-string >> text=Round for 2 places");
      await page.click("#step-6 .subject");
      await page.waitForSelector("#step-6 .code-keyword >> text=def");
    });

    test("the harness's notes and the guard say what happened, and a denied command changes no file", async (t) => {
      const page = await open(t, report("report", "team.jsonl"));
      assert.deepEqual(await texts(page, ".aside .preview"), ["Audit done"]);
      assert.match(await page.textContent(".guard"), /Look again\..*Afterwards: .* step 9/s);
      assert.equal(await page.textContent("#step-7 .failed"), "Refused");
      assert.deepEqual(await texts(page, ".changes summary"), []);
    });

    test("the menu is whole in half a screen", async (t) => {
      const page = await open(t, report("report", "demo.jsonl"));
      await page.setViewportSize({ width: 800, height: 800 });
      assert.ok(await page.$eval(".menu", (menu) => menu.scrollWidth <= menu.clientWidth));
    });

    test("a step shows what its command did to a file, and how the command was run", async (t) => {
      const page = await open(t, report("report", "demo.jsonl"));
      assert.match((await texts(page, "#step-5 .removed:visible")).join(""), /def close/);
      await page.goto(report("report", "sweeps/new/sum"));
      assert.match(await page.innerText("#step-3"), /run_in_background: true/);
    });

    test("nothing is out of reach of Expand all, search and links", async (t) => {
      const page = await open(t, report("report", "cart.jsonl"));
      assert.doesNotMatch(await page.innerText("#step-11"), /row 450/);
      await page.click("#expand");
      assert.equal((await page.locator("#step-11 .result pre").allInnerTexts()).join("").trim(), LONG_OUTPUT);
      await page.click("#collapse");
      assert.equal(await page.locator(".turn[open]").count(), 0);

      await page.fill("#find", "ROW 45");
      assert.equal(await page.textContent("#found"), "1 of 11");
      await page.press("#find", "Enter");
      const hit = await page.evaluate(() => {
        const [range] = CSS.highlights.get("current-hit");
        const { top, height } = range.getBoundingClientRect();
        return [range.toString(), height > 0 && top > 0 && top < innerHeight];
      });
      assert.deepEqual([await page.textContent("#found"), ...hit], ["2 of 11", "row 45", true]);

      await page.click("#step-8 .number");
      assert.equal(await hash(page), "#step-8");
      await waitInSight(await open(t, `${report("report", "cart.jsonl")}#step-5`), "#step-5 .listing");
    });

    test("the flow picture works by keyboard and leads to the transcript", async (t) => {
      const page = await open(t, report("report", "demo.jsonl"));
      await page.focus(".flow:visible [data-step='1']");
      await page.keyboard.press("ArrowRight");
      assert.equal(await focusedStep(page), "2");
      await page.keyboard.press("End");
      await page.keyboard.press("ArrowUp");
      assert.ok(await page.evaluate(() => document.activeElement.querySelector(".card")));
      await page.click("#collapse");
      await page.focus(".flow:visible [data-step='4']");
      await page.keyboard.press("Home");
      assert.equal(await isOpen(page, "#step-1"), false);
      await page.keyboard.press("Enter");
      assert.equal(await isOpen(page, "#step-1"), true);
    });

    test("the task and the failed test's source stand beside the diagnosis", async (t) => {
      const page = await open(t, report("report", "sweeps/new/sum"));
      const [verdict, task] = await Promise.all(["#verdict", "#task"].map((id) => page.locator(id).boundingBox()));
      assert.ok(task.y === verdict.y && task.x > verdict.x + verdict.width);
      assert.equal(await page.textContent("#task strong"), "leave it running");
      assert.match(await page.innerText("#tests"), /def test_answers\(\):[^]*Connection refused/);
    });

    test("a folder's failed run has its task, chain and tests, and leads to the whole run", async (t) => {
      const page = await open(t, report("report", "sweeps"));
      await page.click("#runs a >> text=sum · new");
      await page.click("dialog .flow:visible [data-step='3']");
      await waitInSight(page, "#step-3");
      assert.equal(await hash(page), "#run=new/sum/sessions/claude_code.jsonl&step=3");
      assert.match(await page.innerText("dialog"), /leave it running[^]*def test_answers[^]*Starting it now/);
      await page.click("dialog .flow:visible [data-step='1']");
      await page.waitForSelector("body.one-run #step-1[open] >> text=package.json");
    });

    test("a regression leads to its decisive step, and to the run that passed", async (t) => {
      const page = await open(t, report("diff", "sweeps/old", "sweeps/new"));
      assert.deepEqual((await texts(page, ".card h3")).map((text) => text.trim()), ["sum", "echo"]);
      await page.click("#regressed a >> text=step 3");
      await waitInSight(page, "dialog #step-3.bad");
      await page.click("#close");
      await page.click("#regressed a >> text=the passing run");
      await page.waitForSelector("dialog h1 >> text=The run passed");
      await page.click("a.whole");
      await page.waitForSelector("body.one-run #step-3 >> text=setsid nohup");
    });

    test("an address survives other runs, and holds the filters", async (t) => {
      const address = "#outcome=failed&run=sum/sessions/claude_code.jsonl&step=3";
      for (const paths of [["sweeps/new"], ["sweeps/new", "teams"]]) {
        const page = await open(t, report("report", ...paths) + address);
        await page.waitForSelector("dialog #step-3.revealed");
        assert.equal(await page.inputValue("select[name=outcome]"), "failed");
        await page.click("#close");
        await page.waitForFunction(() => location.hash === "#outcome=failed");
      }
    });

    test("runs are found by outcome, mode, erring agent, test and error", async (t) => {
      const page = await open(t, report("report", "sweeps/new", "teams"));
      const found = async (name, value) => {
        const set = (value) => (name === "q" ? page.fill("[name=q]", value) : page.selectOption(`[name=${name}]`, value));
        await set(value);
        const runs = await visibleRuns(page);
        await set("");
        return runs;
      };
      assert.deepEqual(await found("outcome", "passed"), ["echo", "ping"]);
      assert.deepEqual(await found("mode", "lost-process"), ["sum"]);
      assert.deepEqual(await found("agent", "Coder"), ["teams/Coder.json"]);
      assert.deepEqual(await found("q", "test_answers errno 111"), ["sum"]);
    });

    test("many runs can be filtered, sorted and opened one by one", async (t) => {
      const page = await open(t, report("report", "many"));
      assert.equal(await page.textContent("#runs output"), "250 of 250 runs");
      await page.click("#more-runs");
      assert.equal((await visibleRuns(page)).length, 100);
      await page.selectOption("[name=blame]", "agent");
      await page.click("#runs th >> text=Run");
      await page.click("#runs th >> text=Run");
      assert.deepEqual(await visibleRuns(page), ["250.json", "200.json", "150.json", "100.json", "50.json"]);
      await page.click("#runs tbody a");
      await page.waitForSelector("dialog .subtitle >> text=250.json");
      await page.reload();
      await page.click("text=Next →");
      await page.waitForSelector("dialog .subtitle >> text=200.json");
      await page.keyboard.press("Escape");
      await page.waitForFunction(() => location.hash === "#blame=agent&sort=-Run");
      await page.selectOption("[name=blame]", "");
      await page.fill("[name=q]", "49 JSON verdict");
      await page.click("#runs th >> text=Steps");
      assert.deepEqual(await visibleRuns(page), ["249.json", "149.json", "49.json"]);
    });

    test("trace text stays text, and secrets stay out", async (t) => {
      const planted = "img, b:text-is('PLANTED'), a:not([href^='#'], .whole), [onerror], main script, dialog script";
      const check = async (page, area) => {
        assert.ok((await page.textContent(area)).includes("</script></style>"));
        assert.doesNotMatch(await page.content(), /ghp_/);
        assert.equal(await page.locator(planted).count(), 0);
        assert.notEqual(await page.title(), "1");
      };
      const page = await open(t, report("report", "hostile"));
      await page.click("#runs tbody a");
      await page.waitForSelector("dialog h1");
      await check(page, "dialog");
      await page.click("a.whole");
      await page.click("body.one-run #expand");
      await check(page, "#transcript");
    });

    test("the theme follows the system, and the button goes against it", async (t) => {
      const page = await open(t, report("report", "demo.jsonl"));
      const isLight = async (selector, property) =>
        (await page.$eval(selector, (it, name) => getComputedStyle(it)[name], property)).match(/\d+/)[0] > 128;
      assert.deepEqual([await isLight("body", "backgroundColor"), await isLight(".flow", "fill")], [false, true]);
      await page.click("#theme");
      assert.deepEqual([await isLight("body", "backgroundColor"), await isLight(".flow", "fill")], [true, false]);
    });

    test("nothing sticks out of the page or the picture, on a phone or a desk", async (t) => {
      for (const path of ["demo.jsonl", "cart.jsonl", "long.json", "hostile", "hostile/second.jsonl", "sweeps/new/sum"]) {
        const page = await open(t, report("report", path));
        if (await page.isVisible("#expand")) await page.click("#expand");
        for (const width of [360, 1280]) {
          await page.setViewportSize({ width, height: 800 });
          assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${path} at ${width}`);
          const outside = await page.$$eval(".flow text", (texts) => {
            const right = (element) => element.getBoundingClientRect().right;
            return texts.filter((text) => right(text) > right(text.closest("svg"))).length;
          });
          assert.equal(outside, 0, `${path} at ${width}`);
        }
      }
    });
  });
}
