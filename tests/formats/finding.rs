//! Finding logs in folders and with `--last`, and getting at their text.

use std::io::Write;
use std::time::{Duration, SystemTime};

use super::{checked, copy_tree};
use crate::support::{Sandbox, fixture};

#[test]
fn a_run_that_spans_files_counts_once() {
    let cases: [(&str, &[u64]); 6] = [
        ("claude-code", &[6]),
        ("codex", &[6, 3]),
        ("gemini", &[5]),
        ("harbor", &[2]),
        ("opencode", &[3]),
        ("openhands-v1", &[1]),
    ];
    for (folder, steps) in cases {
        let found = checked(&Sandbox::new(), &[fixture("formats").join(folder).to_str().unwrap()]);
        assert_eq!(found.iter().map(|(_, steps)| *steps).collect::<Vec<_>>(), steps, "{folder}");
    }
}

#[test]
fn a_trial_that_is_saved_in_two_formats_counts_once() {
    let sandbox = Sandbox::new();
    copy_tree(&fixture("formats/harbor"), &sandbox.project().join("job/trial"));
    sandbox.write("job/trial/agent/codex.txt", std::fs::read(fixture("formats/codex-exec.jsonl")).unwrap());
    assert_eq!(checked(&sandbox, &["job"]), [("atif".to_owned(), 2)]);
}

#[test]
fn last_is_the_newest_log_of_this_project_from_any_agent() {
    let sandbox = Sandbox::new();
    let root = sandbox.project().canonicalize().unwrap();
    let (cwd, dashed) =
        (root.to_str().unwrap(), root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let mut now = SystemTime::now();
    let mut save = |sample: &str, path: &str, cwd: &str| {
        let text = std::fs::read_to_string(fixture("formats").join(sample)).unwrap();
        let path =
            sandbox.write(sandbox.home().join(path), text.replace("\"/app\"", &serde_json::to_string(cwd).unwrap()));
        now += Duration::from_secs(10);
        std::fs::File::options().write(true).open(path).unwrap().set_modified(now).unwrap();
        checked(&sandbox, &["--last"]).remove(0)
    };
    let rollout = |day: u8, thread: u8| {
        format!(
            "sessions/2026/03/0{day}/rollout-2026-03-0{day}T10-00-00-01900000-0000-7000-8000-00000000000{thread}.jsonl"
        )
    };
    let mut save_rollout = |day, thread, cwd| {
        save(&format!("codex/{}", rollout(day, thread)), &format!(".codex/{}", rollout(day, thread)), cwd)
    };
    assert_eq!(save_rollout(1, 1, cwd), ("codex".to_owned(), 5));
    assert_eq!(save_rollout(1, 3, cwd).1, 6, "a subagent's rollout is part of its parent's");
    assert_eq!(save_rollout(2, 2, "/elsewhere").1, 6);
    let archived = format!(".codex/archived_{}", rollout(1, 1).replace("/2026/03/01", ""));
    let own_steps = save(&format!("codex/{}", rollout(1, 1)), &archived, cwd).1;
    assert_eq!(own_steps, 6, "an archived rollout counts");
    assert_eq!(save(&format!("codex/{}", rollout(2, 2)), &archived.replace("01.jsonl", "02.jsonl"), cwd).1, 3);
    let session = format!(".claude/projects/{dashed}-web/s1.jsonl");
    assert_eq!(save("claude-code/s1.jsonl", &session, &format!("{cwd}-web")).0, "codex");
    assert_eq!(save("claude-code/s1.jsonl", &session, &format!("{cwd}/web")).0, "claude-code");
    sandbox.write(sandbox.home().join(".gemini/tmp/project/.project_root"), cwd);
    let chat = "chats/session-2026-03-01T10-00-aaaaaaaa.jsonl";
    assert_eq!(save(&format!("gemini/{chat}"), &format!(".gemini/tmp/project/{chat}"), cwd).0, "gemini-cli");
    assert_eq!(save("copilot-cli.jsonl", ".copilot/session-state/s1/events.jsonl", cwd).0, "copilot-cli");
    assert_eq!(save("pi.jsonl", ".pi/agent/sessions/--elsewhere--/s1.jsonl", "/elsewhere").0, "copilot-cli");
    assert_eq!(save("pi.jsonl", ".pi/agent/sessions/--project--/s1.jsonl", cwd).0, "pi");
}

#[test]
fn compressed_and_oddly_encoded_logs_read_as_plain_ones() {
    let (sandbox, text) = (Sandbox::new(), std::fs::read_to_string(fixture("formats/pi.jsonl")).unwrap());
    let wide = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let (head, tail) = text.split_once("fails").unwrap();
    let files: [(&str, Vec<u8>); 5] = [
        ("little.jsonl", wide().flat_map(u16::to_le_bytes).collect()),
        ("big.jsonl", wide().flat_map(u16::to_be_bytes).collect()),
        ("invalid.jsonl", [head.as_bytes(), b"\xE9", tail.as_bytes()].concat()),
        ("log.jsonl.gz", gzip.finish().unwrap()),
        (
            "log.jsonl.zst",
            ruzstd::encoding::compress_to_vec(text.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest),
        ),
    ];
    for (name, bytes) in files {
        sandbox.write(name, bytes);
        assert_eq!(checked(&sandbox, &[name]), [("pi".to_owned(), 3)], "{name}");
    }
}

#[test]
fn of_a_conversation_that_is_saved_in_each_round_the_last_copy_counts() {
    let sandbox = Sandbox::new();
    let chat = |steps| {
        format!(
            "[{}]",
            vec![r#"{"role": "user", "content": "Go"}, {"role": "assistant", "content": "No"}"#; steps].join(",")
        )
    };
    for round in 0..2 {
        sandbox.write(format!("runs/a/search_round_{round}.json"), chat(round + 1));
        sandbox.write(format!("runs/b/episode-{round}/debug.json"), chat(round + 3));
    }
    assert_eq!(checked(&sandbox, &["runs"]), [("messages".to_owned(), 2), ("messages".to_owned(), 4)]);
}

#[test]
fn last_passes_over_an_empty_session_and_a_fork_that_has_not_run() {
    let sandbox = Sandbox::new();
    let root = sandbox.project().canonicalize().unwrap();
    let dashed = root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = sandbox.home().join(".claude/projects").join(dashed);
    let text = std::fs::read_to_string(fixture(crate::support::DEMO)).unwrap();
    let log = sandbox.write(folder.join("real.jsonl"), &text);
    std::fs::File::options().write(true).open(&log).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let real = checked(&sandbox, &["--last"]);
    assert_eq!(sandbox.run(&["fix", "--last", "--apply", "fork"]).status, 0);
    sandbox.write(folder.join("asked.jsonl"), text.lines().next().unwrap());
    sandbox.write(folder.join("empty.jsonl"), "");
    assert_eq!(checked(&sandbox, &["--last"]), real);
}

#[test]
fn archives_of_other_things_in_a_folder_are_passed_over_and_a_cut_log_is_not() {
    let (sandbox, text) = (Sandbox::new(), std::fs::read_to_string(fixture("formats/pi.jsonl")).unwrap());
    let packed = |text: &str| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        gzip.write_all(text.as_bytes()).unwrap();
        gzip.finish().unwrap()
    };
    sandbox.write("runs/a.jsonl", &text);
    sandbox.write("runs/backup.tar.gz", packed(&format!("{}ustar\n{text}", "\0".repeat(257))));
    sandbox.write("runs/zeros.gz", packed(&"\0".repeat(100_000)));
    sandbox.write("runs/prices.json.gz", &packed(&"{\"price\": 1}\n".repeat(100))[..500]);
    assert_eq!(trajlint_project::discover::traces(&sandbox.project().join("runs")).len(), 2);
    assert_eq!(checked(&sandbox, &["runs"]).len(), 1);
    sandbox.write("runs/b.jsonl.gz", &packed(&text)[..text.len() - 20]);
    assert!(sandbox.run(&["check", "runs"]).stderr.contains("cut short"));
}
