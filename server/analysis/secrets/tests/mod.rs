use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::testing::Script;

mod issued;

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

/// `N` stands for noise.
#[track_caller]
fn check_each(shapes: &[&str]) {
    shapes.iter().for_each(|shape| check(&shape.replace("«N", &format!("«{}", noise(24)))));
}

#[test]
fn a_name_can_go_on_after_its_cue_or_be_short() {
    check_each(&[
        "API_KEY_OPENAI=«N»\nJWT_SECRET_REFRESH=«N»\nPASSWORD_ADMIN=«winter24»\nDB_PW=«N»",
        "stripeSecretLive: '«N»', dbPwd: '«N»', SSHPASS=«tigress» jwt.secret=«N»",
        "Secret Key: «N»\nAccess Token: «N»\nX-Api-Key: «N»\n//registry.example/:_authToken=«N»",
    ]);
}

#[test]
fn a_value_that_ends_its_line_can_hold_punctuation_or_words() {
    check_each(&[
        "password: «Qz4&mW8pR1aa»\npassword: «Qz4(mW8pR1aa»\nPOSTGRES_PASSWORD: «OurSecretPassword»\n",
        "password = «Qz4#m;W8» # the new one\npassword: «20481632»\nJWT_SECRET=«supersecret»",
        "host=db password=«Qz4mW8pR» dbname=app\nServer=db;Password=«Qz4mW8!»;Database=app",
        "**Password:** «N»\n**API key**: `«N»`\n| password | «N» |",
        "PASSWORD=${DB_PASSWORD:-«tigress»}",
    ]);
}

#[test]
fn yaml_pairs_and_blocks_under_any_margin() {
    check_each(&[
        "     2\t- name: DB_PASSWORD\n     3\t  value: «N»\n",
        "  2→- name: DB_PASSWORD\n  3→  value: «N»\n",
        "2:- name: DB_PASSWORD\n3-  value: «N»\npod.yaml:8:- name: API_TOKEN\npod.yaml-9-  value: \"«N»\"",
        "+- name: DB_PASSWORD\n+  value: «N»\n",
        "{\"name\":\"API_TOKEN\",\"value\":\"«N»\"} {\n  \"Name\": \"db_password\",\n  \"Value\": \"«tigress»\"\n}",
        "password: |\n  «tigress»\nuser: ann\ntoken: >-\n  «N\n  9z8Y7x6W5v==»\nport: 80\napi_key:\n  «N»\n",
        "kind: Secret\nmetadata:\n  name: shop\ndata:\n  dsn: «dGlncmVzcw==»\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  a: open",
        "data:\n  dsn: «dGlncmVzcw==»\nkind: Secret\nmetadata:\n  name: shop\n",
        "password:\n  type: string\nsecret:\n  - name: db2-main\n",
    ]);
}

#[test]
fn typed_constants_and_calls() {
    check_each(&[
        "const API_KEY: &str = \"«N»\"; static PASSWORD: &'static str = \"«tiger»\";",
        "val password: String? = \"«tiger»\"\nvar password string = \"«tiger»\"\nchar password[] = \"«tiger»\";",
        "SECRET: Final[bytes] = b\"«N»\"\n#define DB_PASSWORD \"«tiger»\"\npassword = SecretStr(\"«tiger»\")",
        "define('DB_PASSWORD', '«tiger»'); source.setPassword(\"«tiger»\"); headers.Set(\"X-Api-Key\", \"«N»\")",
        "process.env.DB_PASSWORD || '«tiger»'; os.environ[\"API_TOKEN\"] = \"«N»\"; if token == '«N»':",
        "const apiKey =\n  '«N»';",
    ]);
}

#[test]
fn escaped_encoded_and_coloured_text() {
    let escaped = |text: &str| serde_json::to_string(text).unwrap();
    check(&escaped(&escaped("{\"password\": \"«tiger»\"}\nDB_PASSWORD=«tiger»\n")));
    check_each(&[
        "next=login%3Fpassword%3D«N»%26user%3Dann %7B%22api_key%22%3A%22«N»%22%7D",
        "db=postgres%3A%2F%2Fann%3A«tiger»%40db login?password=«ti%26ger»&user=ann",
        "{\u{1b}[1;34m\"password\"\u{1b}[0m\u{1b}[1;39m: \u{1b}[0m\u{1b}[0;32m\"«tiger»\"\u{1b}[0m}",
        "\u{1b}[32mAPI_TOKEN\u{1b}[0m=\u{1b}[33m«N»\u{1b}[0m\n",
        "password\\u003d«N»\\u0026a https:\\/\\/ann:«tiger»@db",
    ]);
}

#[test]
fn logins_without_a_scheme_and_the_end_of_a_private_key() {
    check("sql.Open(\"mysql\", \"ann:«ti:ger»@tcp(db:3306)/app\") \"%s:%s@tcp(%s)\"");
    check("echo «tiger» | docker login -u ann --password-stdin; sqlcmd -U sa -P '«tiger»'; docker run mongo -p 80:80");
    check(&format!("«{0}\n{0}\nab==\n»-----END PRIVATE {1}-----", noise(64), "KEY"));
}

#[test]
fn what_a_call_asks_for_by_name_is_hidden_there_and_later() {
    let value = noise(20);
    for command in [
        "printenv DB_PASSWORD",
        "echo \"$STRIPE_API_KEY\"",
        "cd app && vault kv get -field=password kv/db",
        "gh auth token",
        "cat /run/secrets/db_password",
    ] {
        let run = Script::new("Log in").shell(command, &format!("{value}\n")).shell(&format!("./login {value}"), "").0;
        let redacted = format!("{:?}", Redactor::of(&run).run(&run));
        assert!(!redacted.contains(&value) && redacted.contains("./login [redacted secret]"), "{command}");
    }
    let run = Script::new("Log in").shell("printenv DB_PASSWORD", "tigress").0;
    assert!(!format!("{:?}", Redactor::of(&run).run(&run)).contains("tigress"));

    let hash = "3f786850e387550fdab836ed7e6dc881de23001b";
    for (command, output) in [("git log -1 --format=%H -- token.go", hash), ("ls", hash), ("echo $TOKEN | wc -c", "41")]
    {
        let run = Script::new("Look").shell(command, output).0;
        assert!(!format!("{:?}", Redactor::of(&run).run(&run)).contains("redacted"), "{command}");
    }
}

#[test]
fn a_known_secret_is_hidden_at_any_cut_and_in_any_spelling() {
    let secret = "Qz4&mW8/pR1aa-Lk9";
    let redactor = Redactor::new([format!("DB_PASSWORD='{secret}'").into()]);
    for cut in 6..secret.len() - 5 {
        let (start, end) = secret.split_at(cut);
        assert_eq!(redactor.redact(&format!("ran `x {start}…` then")), "ran `x [redacted secret]…` then");
        assert_eq!(redactor.redact(&format!("x {start}")), "x [redacted secret]");
        assert_eq!(redactor.redact(&format!("…{end} was refused")), "…[redacted secret] was refused");
    }
    for spelling in ["Qz4%26mW8%2FpR1aa-Lk9", r"Qz4\u0026mW8\/pR1aa-Lk9", "Qz4&\u{1b}[31mmW8\u{1b}[0m/pR1aa-Lk9"] {
        assert_eq!(redactor.redact(&format!("sent {spelling} on")), "sent [redacted secret] on");
    }
}

#[test]
fn a_plain_word_is_hidden_elsewhere_only_if_it_was_chosen_as_a_secret() {
    let texts =
        ["DB_PASSWORD=tigress", "login(password='lioness')", "POSTGRES_PASSWORD=postgres", "password = backend\n"];
    let redactor = Redactor::new(texts.map(Cow::from));
    assert_eq!(
        redactor.redact("tigress lioness sealioness postgres backend"),
        "[redacted secret] [redacted secret] sealioness postgres backend"
    );
}

#[test]
fn arguments_stay_json() {
    let arguments = serde_json::json!({"user": "ann", "password": "tiger", "env": [{"name": "DB_PASSWORD", "value": "lion"}],
        "more": {"passcode": 482913}});
    let run = Script::new("Log in").call("login", arguments, "").0;
    let call = Redactor::of(&run).run(&run).steps.remove(0).calls.remove(0);
    let hidden = "[redacted password]";
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&call.input.decode()).unwrap(),
        serde_json::json!({"user": "ann", "password": hidden, "env": [{"name": "DB_PASSWORD", "value": hidden}],
            "more": {"passcode": hidden}})
    );
    assert_eq!(call.arg("password").unwrap().decode(), hidden);
}

#[test]
fn types_and_expressions_stay() {
    for text in [
        "password: Option<String>,\npassword: &str\npassword: SecretStr\npassword: Vec<u8>\npassword: []byte\n",
        "token = tokenizer2.next_token\nsecret = cfg.oauth2.s3Secret\napi_key = self._k8s_cfg['key']\n",
        "password = hash_v2(raw,\npassword: hashedPassword,\npassword = password2)\npassword: z.string().min(8)\n",
        "PASSWORD = DEFAULT_PASSWORD\nSECRET_KEY=os.environ[\"K\"]\npassword: ${{ secrets.DB_PASSWORD }}\n",
        "password: \"Password is required\", passwordStrength: 'level2', tokenCount: 1024, token_type: 'oauth2-bearer'",
        "/etc/passwd:root:x:0:0 password: it was changed\nthe password argon2id hash\napi_key_env = \"MY_KEY_2\"",
    ] {
        check(text);
    }
}

#[test]
fn the_cues_are_few_enough_for_the_fast_search() {
    assert!(CUES.matchers.len() <= 64);
}

#[test]
fn a_known_secret_is_hidden_without_its_name_and_when_cut() {
    let redactor = Redactor::new(["A_PASSWORD=postgres-9x! B_PASSWORD=test_login C_PASSWORD=secret".into()]);
    assert_eq!(
        redactor.redact("postgres-9x! `postgres-9…` postgresql test_login test_login_page secret"),
        "[redacted secret] `[redacted secret]…` postgresql [redacted secret] test_login_page secret"
    );
}

#[test]
fn an_argument_is_a_secret_by_its_name() {
    let run = Script::new("Log in").call("login", serde_json::json!({"db_password": "hunter2x"}), "").0;
    assert_eq!(Redactor::of(&run).redact("refused hunter2x"), "refused [redacted secret]");
}

#[test]
fn half_an_unknown_secret_goes_too() {
    let redact = |text| Redactor::default().redact(text);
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
        text in r#"(password|KEY|curl -u|mysql -p|cookie|authorization|\n|_2|>|sk-|eyJ|\.|://|@|bearer |=|:|"|\\| |é|a1B2c3D4e5F6|-----|BEGIN PRIVATE KEY|END PRIVATE KEY|%3D|%|\x1b\[0m|…|→|kind: Secret|data:|value|\||\(|@tcp\(|Basic |-){0,40}"#,
    ) {
        let mut at = 0;
        for Secret { range, .. } in find(&text) {
            prop_assert!(at <= range.start && text.get(range.clone()).is_some_and(|secret| !secret.is_empty()));
            at = range.end;
        }
        let redacted = Redactor::new([text.as_str().into()]).redact(&text);
        prop_assert_eq!(redacted.contains("[redacted"), redacted != text);
    }
}
