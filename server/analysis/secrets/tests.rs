use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Put together here, so that no scanner takes this file for a leak.
fn noise(length: usize) -> String {
    "a1B2c3D4e5F6g7H8".chars().cycle().take(length).collect()
}

/// `«` and `»` mark the secrets. They must be found as they stand and inside a JSON string.
#[track_caller]
fn check(marked: &str) {
    for marked in [marked.to_owned(), serde_json::to_string(marked).unwrap()] {
        let text = marked.replace(['«', '»'], "");
        let expected: Vec<_> = marked.split(['«', '»']).skip(1).step_by(2).collect();
        let found: Vec<_> = find(&text).into_iter().map(|secret| &text[secret.range]).collect();
        assert_eq!(found, expected, "in {text}");
        assert_eq!(find(&redact(&text)), [], "redacting {text} twice");
    }
}

#[test]
fn issued_keys() {
    for prefix in ["sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "xoxb-12-", "hf_", "AIza"] {
        check(&format!("keys:\n«{prefix}{}» and more", noise(40)));
    }
    check(&format!("-«AKIA{}»\n", noise(16).to_uppercase()));
    check(&format!("cookie «eyJ{0}.eyJ{0}.{0}».", noise(20)));
    check(&format!("curl -H 'Authorization: Bearer «{}»' localhost", noise(300)));
}

#[test]
fn private_keys_whole_numbered_or_cut() {
    let (begin, line) = (concat!("-----BEGIN RSA PRIVATE", " KEY-----"), noise(64));
    check(&format!("{begin}«\n{line}\nab==\n»-----END RSA PRIVATE KEY-----"));
    check(&format!("1\t{begin}«\n2\t{line}\n3\t{line}»\n(cut)"));
    check(&format!("if line == '{begin}':"));
    check(&format!("-----BEGIN CERTIFICATE-----\n{line}\n"));
}

#[test]
fn named_values() {
    check("export DB_PASSWORD=«hunter» PGPASSWORD='«two words»'");
    check("{\"password\": \"«s3cret!»\", \"user\": \"ann\"}");
    check("DB_\u{1b}[01;31m\u{1b}[KPASSWORD\u{1b}[m\u{1b}[K=«hunter»\npass: «hunter2x»\nPASS: case12");
    check(r#"password = "«ti\"ger»"; password = '«ti\'ger»'"#);
    check("postgres://ann:«ti/ger»@db/app http://db:80/a@b file://C:/a@b");
    check("db:\n  password: «opensesame»\n");
    check("connect(password=\"«tiger»\"); password: str = '«tiger»'");
    check("mysql --password «tiger» --token=«0123456789abcdef»");
    check("postgres://ann:«p@ss:1»@db:5432/app redis://:«tiger»@cache");
    check(&format!("aws_secret_access_key = «/{}»\nSTRIPE_KEY=«{0}»", noise(39)));
    check(&format!("GET /v1?api_key=«{}»&page=2", noise(16)));
}

#[test]
fn headers_and_addresses() {
    for shape in [
        "{\"Authorization\": \"Basic «N==»\"}",
        "Authorization: «N»\nAuthorization: ApiKey «N»",
        "Cookie: «theme=dark; session=N»\n",
        "https://«N»@example.com/a.git https://example.com/?key=«N»&sv=1&sig=«N%3D»",
        "«SG.N.N». «hvs.N» https://api.telegram.org/bot«12345:N/getMe»",
    ] {
        check(&shape.replace('N', &noise(32)));
    }
}

#[test]
fn flags_of_well_known_programs() {
    check("curl -s \\\n -u ann:«tiger» -H 'X: y' db; curl --user 'ann:«two words»' db");
    check("echo '«tiger»' | sudo -S ls; echo $PW | sudo -S ls; echo ls | sudo -s");
    check("ls\nmysql -u root -p«tiger» app; sshpass -p «tiger» ssh -p 22 db");
    check("docker login -u ann -p \"«tiger»\" && redis-cli -a «tiger» ping; app -password=«tiger1»");
}

#[test]
fn names_with_more_after_them_or_no_sign() {
    for shape in [
        "API_KEY_PROD=«N» SECRET_KEY_BASE=«N» GITHUB_PAT=«N» DB_PASSWORD_2=«tiger»",
        "client-key-data: «N»\n{\"auth\": \"«N»\"} openai_key = '«N»'",
        "ENV API_TOKEN «N»\nmy API key is «N». <add key=\"ApiKey\" value=\"«N»\"/>",
        "machine db login ann password «hunter2x»\n<password>«hunter2x»</password> password:\t«hunter2x»",
        "- name: DB_PASSWORD\n  value: «hunter2x»\ngetenv('DB_PASSWORD', '«tiger»')",
        "WITH PASSWORD '«tiger»'; IDENTIFIED BY '«tiger»'; Uid=ann;Pwd=«hunter2x»; dbPass = '«hunter2x»'",
        "PASSWORD=«a,b&c(d)e»\nPASSWORD=«a,b&c(d)e»",
    ] {
        check(&shape.replace("«N»", &format!("«{}»", noise(32))));
    }
}

#[test]
fn a_known_secret_is_hidden_without_its_name_and_when_cut() {
    let redactor = Redactor::new(["A_PASSWORD=postgres-9x! B_PASSWORD=test_login C_PASSWORD=secret".into()]);
    assert_eq!(
        redactor.redact_cut("postgres-9x! `postgres-9…` postgresql test_login test_login_page secret"),
        "[redacted secret] `[redacted secret]…` postgresql [redacted secret] test_login_page secret"
    );
}

#[test]
fn an_argument_is_a_secret_by_its_name() {
    let run = crate::testing::Script::new("Log in").call("login", serde_json::json!({"db_password": "hunter2x"}), "").0;
    assert_eq!(Redactor::of(&run).redact("refused hunter2x"), "refused [redacted secret]");
}

#[test]
fn half_an_unknown_secret_goes_too() {
    let redact = |text| Redactor::default().redact_cut(text);
    assert_eq!(redact("`gh auth ghp_a1B2c3…` ran"), "`gh auth [redacted secret]…` ran");
    assert_eq!(redact("psql postgres://ann:hunt…"), "psql postgres://ann:[redacted secret]…");
    for text in
        ["`cat src/token_cache…` ran", "curl https://exam…", "the password is wro…", "curl http://localhost:80…"]
    {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn paths_hashes_ids_and_code_stay() {
    for text in [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, id 550e8400-e29b-41d4-a716-446655440000",
        "toolu_01A09q90qw90lq917835lq9 /tmp/task-a1B2c3D4e5F6g7H8a1B2c3D4/risk-assessment.md",
        "cache_key = '3f786850e387550fdab836ed7e6dc881' sk-learn-is-a-library-for-python-3",
        "login(password=password, token=self.token2, secret=get_secret2())\npassword = None\npassword: str\n",
        "PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} API_KEY=<your key> password='****' OLD_PWD=/home/ann",
        "\"max_tokens\": 4096, \"token\": \"identifier\", if password == 'abc123': input(\"Password: \") or x(\"y\")",
        "FAIL_TO_PASS=test_close2 PRIVATE_KEY=~/.ssh/id_ed25519 http://localhost:8080/a@b git@host:a/b",
        "Enter password: the bearer of bad news. Password: <input type=password>",
        "--- PASS: TestClose2\nbypass=level2x PASSWORD_FILE=db2.txt KEY_ID=a1B2c3D4e5F6g7H8a1 fields = ('password', 'address2')",
        "docker run -u 1000:1000 --name mysql -p3306:3306 db; find /var/lib/mysql -print; mysql -p app; ls -a src",
        "the password is wrong, see password reset2.py; Authorization: self.header_for_this_request; auth=HTTPBasicAuth2x(a)",
    ] {
        check(text);
    }
}

#[test]
fn the_marker_names_the_kind() {
    assert_eq!(redact("é PASSWORD=tiger é"), "é PASSWORD=[redacted password] é");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn ranges_are_ordered_whole_characters(
        text in r#"(password|KEY|curl -u|mysql -p|cookie|authorization|\n|_2|>|sk-|eyJ|\.|://|@|bearer |=|:|"|\\| |é|a1B2c3D4e5F6|-----|BEGIN PRIVATE KEY){0,40}"#,
    ) {
        let mut at = 0;
        for Secret { range, .. } in find(&text) {
            prop_assert!(at <= range.start && text.get(range.clone()).is_some_and(|secret| !secret.is_empty()));
            at = range.end;
        }
    }
}
