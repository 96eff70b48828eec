use proptest::prelude::*;

use super::*;

/// `name first-last` for each definition, with `!` after a test's name.
#[track_caller]
fn check(path: &str, text: &str, expected: &[&str]) {
    let describe = |it: Definition| format!("{}{} {:?}", it.name, if it.is_test { "!" } else { "" }, it.lines);
    assert_eq!(definitions(path, text).into_iter().map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn parsed_languages_give_whole_definitions() {
    let python = "LIMIT = 3\nclass Pool:\n    @cached\n    def close(self):\n        n = '''\ndef no():\n'''\n\ndef test_close():\n    pass\n";
    check("a.py", python, &["LIMIT 0..1", "Pool 1..7", "close 2..7", "test_close! 8..10"]);
    let script = "export const close = () => {\n  const n = 1;\n};\ndescribe('pool', () => {\n  it.each([1])(\"closes\", () => {\n  });\n});\ninterface Pool { size: number }\n";
    check("a.test.ts", script, &["close 0..3", "pool! 3..7", "closes! 4..6", "Pool 7..8"]);
    let go = "package a\ntype Pool struct {\n}\nfunc (p *Pool) Close() {\n\tvar n int\n}\nfunc TestClose(t *testing.T) {\n\tt.Run(\"twice\", func(t *testing.T) {})\n}\n";
    check("a.go", go, &["Pool 1..3", "Close 3..6", "TestClose! 6..9", "twice! 7..8"]);
    let rust = "impl Pool {\n    fn close() {}\n}\n#[cfg(test)]\nmod tests {\n    #[tokio::test]\n    async fn closes() {\n    }\n}\n";
    check("a.rs", rust, &["close 1..2", "tests 3..9", "closes! 5..8"]);
}

#[test]
fn fragments_give_what_they_show() {
    check("a.ts", "    return 1;\n  }\n\n  async close(force: boolean) {\n    await this.end();\n", &["close 3..5"]);
    check("a.py", "        return 1)\n\n    def close(self):\n        pass\n", &["close 2..4"]);
    check("a.go", "\t}\n}\n\nfunc Close() {\n\tif a {\n\t\tb()\n", &["Close 3..6"]);
}

#[test]
fn other_languages_go_by_indentation() {
    let java = "class PoolTest {\n  @Test\n  void closes() {\n    int n;\n  }\n\n  private int size;\n}\n";
    check("A.java", java, &["PoolTest 0..8", "closes! 1..5", "size 6..7"]);
    check("A.cs", "[Fact]\npublic void Closes()\n{\n    Close();\n}\n", &["Closes! 0..5"]);
    let elixir = "defmodule Shop.PoolTest do\n  test \"closes\", %{a: a} do\n    assert a\n  end\n\n  defp open?(a), do: a\nend\n";
    check("a.exs", elixir, &["PoolTest 0..7", "closes! 1..4", "open? 5..6"]);
    check("a.cc", "TEST(Pool, Closes) {\n  close();\n}\n", &["Closes! 0..3"]);
}

#[test]
fn a_line_names_what_it_defines() {
    for line in [
        "    async def close(self):",
        "def self.close",
        "pub(crate) const fn close(&self) {",
        "func (p *Pool) close() error {",
        "export const close = (n) => {",
        "export default function* close() {",
        "  close<T>(force: T): void {",
        "public static List<Map<A, B>> close(int n)",
        "struct pool *close(void);",
        "void Pool::close() {",
        "type close struct {",
        "static const int close = 3;",
        "#define close 3",
        "public bool close { get; set; }",
        "    pub close: Option<u8>,",
        "  close?: () => void;",
        "\tclose  time.Duration `json:\"close\"`",
        "    close: bool = False",
    ] {
        assert_eq!(defined_on(line), Some("close"), "{line}");
    }
    assert_eq!(defined_on("MAX_SIZE = 3"), Some("MAX_SIZE"));
    for line in [
        "close(pool);",
        "if (close(pool)) {",
        "} else if close(pool) {",
        "close(pool, () => {",
        "pool.close({",
        "return close(pool);",
        "size = close(pool)",
        "close: true,",
        "// close the pool (twice) {",
        "Close the pool",
        "it('closes', () => {",
        "go func() {",
        "cout << close;",
    ] {
        assert_eq!(defined_on(line), None, "{line}");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_text_gives_lines_of_itself(text in r#"(def |fn |func |class |it|const |[aé (){}:=;'"@<>\n]){0,30}"#) {
        for path in ["a.py", "a.ts", "a.go", "a.rs", "a.rb"] {
            for definition in definitions(path, &text) {
                prop_assert!(!definition.lines.is_empty() && definition.lines.end <= text.lines().count());
            }
        }
    }
}
