//! The steps that the surviving code goes back to.

use super::{Case, Cues, Story};
use crate::phrases::code;
use crate::taxonomy;

pub fn gather(case: &Case, cues: &mut Cues) {
    let (context, lineage) = (case.context, case.lineage());
    for (step, share) in case.step_ids().zip(&lineage.shares) {
        cues.measure(step, "introduced", 1.5, share.introduced);
    }
    let Some((step, share)) =
        case.step_ids().zip(&lineage.shares).max_by(|a, b| a.1.introduced.total_cmp(&b.1.introduced))
    else {
        return;
    };
    let Some((file, line)) = share.line.map(|line| &lineage.lines[line]) else { return };
    let file = context.file_name(*file);
    let headline = format!("the agent settled on {} in {file}", code(line));
    let story = Story::new(
        &taxonomy::WRONG_APPROACH,
        headline,
        format!("Reconsider {} in {file}", code(line)),
        context.said(step, line),
    );
    cues.tell(step, "introduced-most", 1.0, story);
}
