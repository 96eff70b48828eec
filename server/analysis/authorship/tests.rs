use super::SourceFile;
use crate::testing::Script;

const TOTAL: &str = "def total(rows, tax_rate):\n    net = sum(row.price for row in rows)\n    gross = apply_tax(net, tax_rate, 'half-up')\n    return round_to_cents(gross, strict)\n";

/// The step that wrote each line of `text`, or `-`. `others` is what every other file holds now.
fn blame_beside(script: Script, name: &str, text: &str, others: &str) -> String {
    let analysis = script.analyse();
    let file = SourceFile::new(format!("/shop/{name}"), name.to_owned(), text);
    let claims = file.claims(analysis.run(), analysis.facts(), &|_| Some(others.to_owned()));
    claims.iter().map(|claim| claim.map_or("-".to_owned(), |claim| claim.call.step.to_string())).collect()
}

fn blame(script: Script, text: &str) -> String {
    blame_beside(script, "cart.py", text, "")
}

fn wrote_total() -> Script {
    Script::new("Add a total").write("cart.py", TOTAL)
}

#[test]
fn each_line_goes_to_its_last_writer_and_the_users_lines_to_nobody() {
    let script = wrote_total().edit("cart.py", "row.price", "row.cost");
    let now = format!("import tax\n{}", TOTAL.replace("row.price", "row.cost").replace("half-up", "even"));
    assert_eq!(blame(script, &now), "-12-1");
}

#[test]
fn what_an_edit_only_quotes_is_not_its_own() {
    let script = Script::new("Log it").edit("cart.py", "    return total\n", "    log(total)\n    return total\n");
    assert_eq!(blame(script, "def a():\n    log(total)\n    return total\ndef b():\n    log(total)\n"), "-1---");
}

#[test]
fn an_edit_to_a_part_of_an_unseen_line_is_found() {
    let script = Script::new("Raise it").edit("cart.py", "retries=1", "retries=5");
    assert_eq!(blame(script, "import pool\nconnect(host, retries=5, log=True)\n"), "-1");
}

#[test]
fn a_formatter_changes_no_author() {
    let wrapped = "def total(rows, tax_rate):\n\tnet = sum(row.price for row in rows)\n\tgross = apply_tax(\n\t\tnet,\n\t\ttax_rate,\n\t\t\"half-up\",\n\t)\n\treturn round_to_cents(gross, strict)\n";
    assert_eq!(blame(wrote_total(), wrapped), "11111111");
    assert_eq!(blame(wrote_total().shell("black cart.py", "").shell("cat cart.py", wrapped), wrapped), "11111111");
    assert_eq!(blame(Script::new("Add it").write("cart.py", wrapped), TOTAL), "1111");
}

#[test]
fn an_edit_that_the_user_took_back_has_no_lines() {
    let original = "a = load()\nsave(a)\n";
    let script =
        Script::new("Guard it").shell("cat cart.py", original).edit("cart.py", "save(a)", "if a:\n    save(a)\n");
    assert_eq!(blame(script, original), "--");
    assert_eq!(blame(wrote_total().edit("cart.py", "row.price", "row.cost"), TOTAL), "1111");
}

#[test]
fn a_failed_edit_wrote_nothing() {
    let script = Script::new("Raise it").edit("cart.py", "limit = 1", "limit = compute(rows)").rejected();
    assert_eq!(blame(script, "limit = compute(rows)\n"), "-");
}

#[test]
fn moved_lines_are_followed_and_copies_are_not() {
    let now = format!("{}{TOTAL}", "x = 1\n".repeat(5));
    assert_eq!(blame_beside(wrote_total(), "sums.py", &now, ""), "-----1111");
    assert_eq!(blame_beside(wrote_total(), "sums.py", &now, TOTAL), "---------");
    let two_lines: String = now.split_inclusive('\n').take(7).collect();
    assert_eq!(blame_beside(wrote_total(), "sums.py", &two_lines, ""), "-------");
}

#[test]
fn lines_that_the_run_copied_from_here_are_not_its_own() {
    let script = Script::new("Split it").shell("cat sums.py", TOTAL).write("cart.py", TOTAL);
    assert_eq!(blame_beside(script, "sums.py", TOTAL, ""), "----");
}

#[test]
fn a_line_that_the_run_took_out_is_its_own_only_in_its_old_place() {
    let (plain, traced) = ("def f():\n    return load()\n", "def f():\n    breakpoint_here(1)\n    return load()\n");
    let script = Script::new("Debug it").shell("cat cart.py", plain).edit("cart.py", plain, traced);
    let script = script.edit("cart.py", traced, plain);
    assert_eq!(blame(script.clone(), traced), "-2-");
    assert_eq!(blame(script, &format!("{plain}def mine():\n    breakpoint_here(1)\n")), "----");
}

#[test]
fn white_space_counts_in_a_string_and_where_it_makes_a_block() {
    let text = "SEP = ', '\nfor row in rows:\n    load(row)\n    save(rows)\n";
    let wrote = || Script::new("Add it").write("cart.py", text);
    assert_eq!(blame(wrote(), &text.replace("', '", "','")), "-111");
    assert_eq!(blame(wrote(), &text.replace("    save", "save")), "111-");
    assert_eq!(blame(wrote(), &text.replace("    ", "  ").replace(" = ', '", "=\", \"")), "1111");
}
