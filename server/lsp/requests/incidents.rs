//! A run's incidents, for a plugin to list.

use trajlint_analysis::Incident;
use trajlint_model::one_line;

use crate::protocol;
use crate::view::View;

const LONGEST_TEXT: usize = 600;

pub fn list(view: View) -> Vec<protocol::Incident> {
    view.analysis().incidents().iter().map(|incident| describe(view, incident)).collect()
}

fn describe(view: View, incident: &Incident) -> protocol::Incident {
    let causes = incident.causes().into_iter().map(|cause| protocol::Cause {
        step: cause.step,
        why: one_line(&view.analysis().why(cause), LONGEST_TEXT),
        shown: cause.is_shown(),
        location: view.cause(cause),
    });
    protocol::Incident {
        kind: incident.kind(),
        step: incident.step(),
        steps_before: incident.steps_before(),
        message: one_line(&incident.message(), LONGEST_TEXT),
        location: view.incident(incident),
        causes: causes.collect(),
        repaired: incident.repaired_by(),
        fate: incident.fate(),
    }
}
