use serde_json::json;
use trajlint_model::{IncidentKind, StepId};

use crate::testing::{FAILING, PASSING, Script};

/// Asserts the cause of the last incident by its step's number, and some words of why. The last edit is never the answer.
#[track_caller]
fn caused_by(script: Script, step: usize, words: &str) {
    let analysis = script.analyse();
    let incidents = analysis.incidents();
    let incident = incidents.last().expect("an incident");
    let cause = incident.cause().unwrap_or_else(|| panic!("no cause: {}", incident.summary()));
    assert_eq!(cause.step.number(), step, "{}", incident.summary());
    assert!(analysis.why(cause).contains(words), "{}", incident.summary());
}

#[track_caller]
fn has_no_cause(script: Script) {
    let analysis = script.analyse();
    let incidents = analysis.incidents();
    let incident = incidents.last().expect("an incident");
    assert!(incident.cause().is_none(), "{}", incident.summary());
}

impl Script {
    /// An edit that has nothing to do with any failure.
    fn restyles(self) -> Self {
        self.edit("assets/site.css", "color: red", "color: blue")
    }
}

fn task() -> Script {
    Script::new("Work on the shop")
}

#[test]
fn an_errors_line_leads_to_the_edit_that_wrote_it_and_not_to_the_files_last() {
    let script = task().write("cart.ts", "let a = 1;\nlet b = 2;\n").edit("cart.ts", "b = 2", "b: number = 'x'").edit(
        "cart.ts",
        "let a = 1;",
        "let z;\nlet a = 1;",
    );
    let error = "cart.ts(3,5): error TS2322: Type 'string' is not assignable to type 'number'.";
    caused_by(script.failing("npx tsc", error), 2, "wrote line 3 of `cart.ts`");
}

#[test]
fn the_quoted_source_finds_a_line_whose_number_is_not_known() {
    let script =
        task().edit("src/cart.rs", "let n = 1;", "let n: u8 = rows.len();").edit("src/cart.rs", "a();", "b();");
    let error = "error[E0308]: mismatched types\n  --> src/cart.rs:40:17\n   |\n40 |     let n: u8 = rows.len();\n   |            --   ^^^^^^^^^^ expected `u8`";
    caused_by(script.failing("cargo build", error), 1, "rows.len()");
}

#[test]
fn a_changed_signature_is_the_cause_of_errors_in_other_files() {
    let go = task().edit("tax/tax.go", "func Rate(land string) int {", "func Rate(land Land) int {").restyles();
    caused_by(
        go.failing(
            "go build ./...",
            "cart/cart.go:9:14: cannot use code (variable of type string) as tax.Land value in argument to tax.Rate",
        ),
        1,
        "changed `Rate`",
    );
    let csharp = task()
        .edit("Tax.cs", "    public int Rate(string land)", "    public int Rate(string land, int year)")
        .restyles();
    let error = "/repo/Cart.cs(12,20): error CS7036: There is no argument given that corresponds to the required parameter 'year' of 'Tax.Rate(string, int)' [/repo/Shop.csproj]";
    caused_by(csharp.failing("dotnet build", error), 1, "`Rate`");
}

#[test]
fn a_missing_name_leads_to_the_edit_that_removed_it() {
    let java = task().edit("src/Tax.java", "  public int rate() {", "  public int percent() {").restyles();
    let error = "[ERROR] /repo/src/Cart.java:[8,17] cannot find symbol\n  symbol:   method rate()\n  location: variable tax of type Tax";
    caused_by(java.failing("mvn test", error), 1, "removed the definition of `rate`");
    let ruby = task().edit("lib/tax.rb", "  def rate\n", "  def percent\n").restyles();
    let error = "Failures:\n\n  1) Cart totals\n     Failure/Error: tax.rate\n\n     NoMethodError:\n       undefined method `rate' for an instance of Tax\n     # ./lib/cart.rb:4:in `total'\n\n1 example, 1 failure";
    caused_by(ruby.failing("bundle exec rspec", error), 1, "removed the definition of `rate`");
}

#[test]
fn an_unused_import_leads_to_the_edit_that_removed_its_last_use() {
    let script = task().edit("cart.go", "return errors.New(\"x\")", "return nil").edit("cart.go", "a := 1", "a := 2");
    caused_by(script.failing("go vet ./...", "./cart.go:4:2: \"errors\" imported and not used"), 1, "removed `errors`");
}

const EXUNIT: &str = "  1) test adds tax (Shop.CartTest)\n     test/shop/cart_test.exs:7\n     Assertion with == failed\n     code:  assert Cart.total(c) == 119\n     \
                      left:  120\n     right: 119\n     stacktrace:\n       test/shop/cart_test.exs:9: (test)\n\n4 tests, 1 failure";

#[test]
fn a_new_test_leads_to_the_call_that_wrote_it() {
    let written =
        task().edit("test/shop/cart_test.exs", "end\n", "  test \"adds tax\" do\n    check()\n  end\nend\n").restyles();
    caused_by(written.failing("mix test", EXUNIT), 1, "wrote the test `adds tax`");
}

#[test]
fn an_old_test_leads_to_the_nearest_edit_since_it_passed() {
    let passed = task().edit("lib/shop/cart.ex", "a", "b").shell("mix test", "4 tests, 0 failures");
    let script = passed.edit("lib/shop/cart.ex", "* 1.19", "* 1.2").restyles();
    caused_by(script.failing("mix test", EXUNIT), 3, "since the check passed at step 2");
}

#[test]
fn a_message_that_a_test_expects_leads_to_the_edit_that_reworded_it() {
    let script = task().edit("src/pay.js", "fail('card was declined')", "fail('payment refused')").edit(
        "src/ship.js",
        "a()",
        "b()",
    );
    let output = "FAIL src/order.test.js\n  ● order › pays\n\n    expect(received).toBe(expected)\n\n    Expected: \"card was declined\"\n    Received: \"payment refused\"\n\n      \
                  at Object.<anonymous> (src/order.test.js:5:20)\n\nTests:       1 failed, 1 total";
    caused_by(script.failing("npx jest", output), 1, "the same words");
}

#[test]
fn a_moved_file_and_a_changed_dependency_are_causes() {
    let moved = task().shell("git mv shop/rates.py shop/tax.py", "").restyles();
    let error = "Traceback (most recent call last):\n  File \"/repo/main.py\", line 1, in <module>\n    import shop.rates\nModuleNotFoundError: No module named 'shop.rates'";
    caused_by(moved.failing("python main.py", error), 1, "deleted or moved `shop/rates.py`");
    let bumped = task().shell("go get example.org/money@v2.0.0", "").restyles();
    caused_by(
        bumped.failing("go build ./...", "./cart.go:9:14: undefined: money.Parse"),
        1,
        "changed the dependencies",
    );
}

#[test]
fn a_subagent_whose_steps_are_missing_can_be_the_cause_unless_it_only_looked() {
    let delegates = |kind: &str| {
        let brief = json!({"subagent_type": kind, "prompt": "Rename close_all in pool.py"});
        task().shell("pytest", PASSING).call("Task", brief, "Done.").failing("pytest", FAILING)
    };
    caused_by(delegates("general-purpose"), 2, "subagent");
    has_no_cause(delegates("Explore"));
}

#[test]
fn with_no_evidence_there_is_no_cause() {
    has_no_cause(task().restyles().failing("mix test", EXUNIT));
    has_no_cause(task().failing("pytest", FAILING).edit("pool.py", "a", "b").failing("pytest", FAILING));
    has_no_cause(task().edit("pool.py", "a", "b").failing("pytest", "bash: pytest: command not found"));
    let old_line = task().shell("cat pool.py", "import os\nx = 1\n").edit("pool.py", "x = 1", "x = 2");
    has_no_cause(old_line.failing("flake8", "pool.py:1:80: E501 line too long (99 > 79 characters)"));
}

#[test]
fn each_error_of_one_output_has_its_own_cause() {
    let script = task().write("a.ts", "let a: number = '';\n").write("b.ts", "let b: string = 1;\n");
    let errors = "a.ts(1,5): error TS2322: Type 'string' is not assignable to type 'number'.\nb.ts(1,5): error TS2322: Type 'number' is not assignable to type 'string'.";
    let analysis = script.failing("npx tsc", errors).analyse();
    assert_eq!(Vec::from_iter(analysis.incidents()[0].causes().iter().map(|cause| cause.step.number())), [1, 2]);
}

#[test]
fn repeats_are_one_incident_and_the_repair_is_the_edit_before_the_pass() {
    let failed =
        task().shell("pytest", PASSING).edit("pool.py", "a", "b").failing("pytest", FAILING).failing("pytest", FAILING);
    let repaired = |script: Script| Vec::from_iter(script.analyse().incidents().iter().map(|it| it.repaired_by()));
    assert_eq!(
        repaired(failed.clone().edit("pool.py", "b", "c").shell("pytest tests/test_pool.py", PASSING)),
        [Some(StepId(4))]
    );
    assert_eq!(repaired(failed.clone().edit("pool.py", "b", "c")), [None]);
    assert_eq!(repaired(failed.shell("pytest tests/test_other.py", PASSING)), [None]);
}

#[test]
fn only_an_incident_that_is_left_open_is_diagnosed() {
    let failed = task().shell("pytest", PASSING).edit("pool.py", "a", "b").failing("pytest", FAILING);
    let decisive = |script: Script| {
        Vec::from_iter(script.say("That is all.").analyse().diagnoses().iter().map(|it| it.decisive()))
    };
    assert_eq!(decisive(failed.clone()), [Some(StepId(1))]);
    assert_eq!(decisive(failed.edit("pool.py", "b", "c").shell("pytest", PASSING)), []);
}

#[test]
fn a_correction_leads_to_the_work_that_it_names() {
    let done =
        task().edit("cart.ts", "a()", "showFreeShippingBanner()").edit("menu.ts", "a()", "b()\nc()").say("Done.");
    let corrected = done.clone().user("That's wrong, showFreeShippingBanner now crashes on an empty cart.");
    assert_eq!(corrected.clone().analyse().incidents()[0].kind(), IncidentKind::Correction);
    caused_by(corrected, 1, "`Shipping`, `Banner`");
    assert!(done.user("Perfect, and I like that you didn't touch the tests.").analyse().incidents().is_empty());
}

#[test]
fn a_correction_of_what_the_user_sees_does_not_lead_to_a_test() {
    let done = task()
        .edit("cart.ts", "a()", "showShippingBanner()")
        .edit("cart.test.ts", "a()", "expectShippingBannerColour(emptyCart)")
        .say("Done.");
    caused_by(
        done.clone().user("That's wrong, the shipping banner has the wrong colour on an empty cart."),
        1,
        "`banner`",
    );
    caused_by(done.user("That's wrong, the test expects the wrong banner colour on an empty cart."), 2, "`colour`");
}

#[test]
fn a_pass_of_other_tests_is_no_repair() {
    let output =
        "--- FAIL: TestLoad (0.00s)\n    rates_test.go:9: got 1\nFAIL\nFAIL\tshop/rates\t0.01s\nok  \tshop/cart\t0.01s";
    let changed = task().failing("go test ./...", output).edit("cart/cart.go", "a", "b");
    let is_repaired = |command| changed.clone().shell(command, "ok").analyse().incidents()[0].repaired_by().is_some();
    assert!(!is_repaired("go test ./cart ./money"));
    assert!(is_repaired("go test ./cart ./rates/..."));
}

#[test]
fn a_build_that_passes_repairs_no_error_in_a_test() {
    let output = "vet: cart_test.go:3:2: undefined: Total\nvet: tax_test.go:5:2: undefined: Total";
    let changed = task().failing("go vet ./...", output).edit("cart_test.go", "a", "b").edit("tax_test.go", "a", "b");
    let repaired_by = |command| changed.clone().restyles().shell(command, "").analyse().incidents()[0].repaired_by();
    assert_eq!(repaired_by("go build ./..."), None);
    assert_eq!(repaired_by("go vet ./..."), Some(StepId(2)));
    assert_eq!(repaired_by("go test ./..."), Some(StepId(2)));
}

#[test]
fn a_step_that_edits_and_passes_is_the_repair() {
    let failed = task().edit("pool.py", "a", "b").failing("pytest", FAILING);
    let fate = |command| failed.clone().shell(command, PASSING).analyse().incidents()[0].fate();
    assert_eq!(fate("sed -i s/b/c/ pool.py && pytest"), "repaired by step 3, as its own check shows");
    assert_eq!(fate("pytest"), "no longer fails at step 3");
}

#[test]
fn a_filter_that_leaves_nothing_is_no_failure() {
    let incidents = |command| task().failing(command, "").analyse().incidents().len();
    assert_eq!(incidents("go vet ./... 2>&1 | grep -v \"unsafe\\|cache\" && echo OK"), 0);
    assert_eq!(incidents("go test ./... | grep ok"), 1);
    assert_eq!(incidents("go vet ./... | grep -v unsafe; go build ./..."), 1);
}

#[test]
fn a_build_that_passes_repairs_no_lint() {
    let output = "cart.go:3:2: Error return value is not checked (errcheck)";
    let changed = task().failing("golangci-lint run", output).edit("cart.go", "a", "b");
    let is_repaired = |command| changed.clone().shell(command, "").analyse().incidents()[0].repaired_by().is_some();
    assert!(!is_repaired("go build ./..."));
    assert!(is_repaired("make lint"));
}
