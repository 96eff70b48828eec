//! The sites of a unified diff.

use super::{MOST_ABOVE, MOST_BELOW, MOST_SITES, Site};
use crate::facts::{Hunk, Mark, hunks};

pub fn of_diff(diff: &str) -> Vec<Site> {
    let mut sites = Vec::new();
    for hunk in hunks(diff) {
        add_sites(&hunk, &mut sites);
    }
    sites
}

fn add_sites(hunk: &Hunk, sites: &mut Vec<Site>) {
    let lines: Vec<_> = hunk.lines().collect();
    let afterwards: Vec<_> = lines.iter().filter(|(mark, _)| *mark != Mark::Removed).map(|(_, text)| *text).collect();
    let owned = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    let (mut old_index, mut new_index) = (0, 0_usize);
    for run in lines.chunk_by(|one, next| (one.0 == Mark::Kept) == (next.0 == Mark::Kept)) {
        if run[0].0 == Mark::Kept {
            old_index += run.len();
            new_index += run.len();
            continue;
        }
        if sites.len() == MOST_SITES {
            return;
        }
        let marked = |wanted| run.iter().filter(move |(mark, _)| *mark == wanted).map(|(_, text)| (*text).to_owned());
        let (removed, added): (Vec<_>, Vec<_>) = (marked(Mark::Removed).collect(), marked(Mark::Added).collect());
        let (removed_lines, end) = (removed.len(), new_index + added.len());
        let mut site = Site {
            path: hunk.path.clone(),
            above: owned(&afterwards[new_index.saturating_sub(MOST_ABOVE)..new_index]),
            below: owned(&afterwards[end..afterwards.len().min(end + MOST_BELOW)]),
            removed,
            added,
            line: hunk.line.map(|start| start.saturating_add(old_index)),
            is_in_new_file: hunk.creates_file,
            ..Site::default()
        };
        site.find_definitions(&hunk.heading);
        sites.push(site);
        old_index += removed_lines;
        new_index = end;
    }
}
