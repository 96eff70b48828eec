//! Going back in a file's history, against files whose every version is known.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trajlint_analysis::{Analysis, Settings};
use trajlint_fixes::{Committed, Content, Obstacle, Removals, Rewind};
use trajlint_model::{FileId, Source, StepId};

use super::session::Session;

/// Makes the change of this kind at line `at`, if it can be made there.
fn change(session: Session, text: &mut String, (kind, at, word): (u8, usize, u8)) -> Option<Session> {
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    let at = at.checked_rem(lines.len())?;
    let (old, fresh) = (lines[at].clone(), format!("w{word} = {at}\n"));
    let session = match kind {
        0 => session.read("a.py", text),
        1 => {
            lines.remove(at);
            session.shell(&format!("sed -i '{}d' a.py", at + 1), "")
        }
        2 => {
            lines.push(fresh.clone());
            session.shell(&format!("cat >> a.py <<'EOF'\n{fresh}EOF"), "")
        }
        3 => {
            lines[at] = fresh;
            session.write("a.py", &lines.concat())
        }
        _ if text.matches(&old).count() > 1 => return None,
        7 => {
            lines[at].clone_from(&fresh);
            session.shell(&format!("sed -i 's/{}/{}/' a.py", old.trim(), fresh.trim()), "")
        }
        _ => {
            lines[at] = [String::new(), fresh.clone(), format!("{old}{fresh}")][usize::from(kind % 3)].clone();
            session.edit("a.py", &old, &lines[at])
        }
    };
    *text = lines.concat();
    Some(session)
}

/// As a rewind asks, where nothing was committed during the run.
fn restored(history: &Rewind, step: StepId, current: &Content, committed: &Content) -> Result<Content, Obstacle> {
    let wipes = history.wipes(step, &Removals::since(history.analysis, step));
    history.restored(step, current, committed, &wipes, |_| Committed { text: committed.clone(), since: None }).content
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_committed_file_is_restored_exactly_whether_or_not_the_changes_were_kept(
        words in prop::collection::vec(0..8u8, 2..10),
        changes in prop::collection::vec((0..8u8, 0..12usize, 0..4u8), 1..7),
    ) {
        let mut text: String = words.iter().map(|word| format!("v{word}()\n")).collect();
        let (mut session, mut versions) = (Session::new("/repo", "Go").shell("wc a.py && head -1 a.py", ""), vec![Some(text.clone()); 2]);
        for it in changes {
            if let Some(longer) = change(session.clone(), &mut text, it) {
                session = longer;
                versions.push(Some(text.clone()));
            }
        }
        let trace = trajlint_formats::read(Source::new(FileId::MAIN, "", session.text()), &trajlint_formats::NoFiles).unwrap();
        let analysis = Analysis::new(&trace, 0, &Settings::default());
        let rewinds = Rewind::of_each_file(&analysis);
        prop_assume!(!rewinds.is_empty());
        let history = &rewinds[0];
        for (step, expected) in versions.iter().enumerate() {
            for current in [&versions[0], versions.last().unwrap()] {
                prop_assert_eq!(history.before(StepId(step), current, &versions[0]), Ok(expected.clone()), "step {} from {:?}", step, current);
            }
            prop_assert_eq!(restored(history, StepId(step), versions.last().unwrap(), &versions[0]), Ok(expected.clone()));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    /// The agent looks at the file after the user's change, as its tools make it do.
    #[test]
    fn going_back_never_drops_a_line_that_the_user_wrote(
        is_new: bool,
        words in prop::collection::vec(0..8u8, 2..10),
        changes in prop::collection::vec((0..8u8, 0..12usize, 0..4u8), 1..7),
        (when, place) in (0..8usize, 0..12usize),
    ) {
        const MINE: &str = "the_users_own()\n";
        let mut text: String = words.iter().map(|word| format!("v{word}()\n")).collect();
        let committed = (!is_new).then(|| text.clone());
        let mut session = Session::new("/repo", "Go");
        if is_new {
            session = session.write("a.py", &text);
        }
        for (index, it) in changes.iter().map(Some).chain([None]).enumerate() {
            if index == when.min(changes.len()) {
                let mut lines: Vec<_> = text.split_inclusive('\n').collect();
                lines.insert(place % (lines.len() + 1), MINE);
                text = lines.concat();
                if it.is_some() {
                    session = session.read("a.py", &text);
                }
            }
            if let Some(longer) = it.and_then(|it| change(session.clone(), &mut text, *it)) {
                session = longer;
            }
        }
        let trace = trajlint_formats::read(Source::new(FileId::MAIN, "", session.text()), &trajlint_formats::NoFiles).unwrap();
        let analysis = Analysis::new(&trace, 0, &Settings::default());
        for history in Rewind::of_each_file(&analysis).iter().filter(|_| text.contains(MINE)) {
            for step in history.steps() {
                if let Ok(earlier) = restored(history, step, &Some(text.clone()), &committed) {
                    prop_assert!(earlier.as_ref().is_some_and(|it| it.contains(MINE)), "step {}: {:?}", step, earlier);
                }
            }
        }
    }
}
