//! A run's incidents, for a plugin to list.

use trajlint_analysis::Incident;
use trajlint_model::one_line;

use crate::protocol::{self, Form};
use crate::view::View;

const LONGEST_TEXT: usize = 600;

pub fn list(view: View) -> Vec<protocol::Incident> {
    view.analysis().incidents().iter().map(|incident| describe(view, incident)).collect()
}

fn describe(view: View, incident: &Incident) -> protocol::Incident {
    let cause = incident.cause().map(|cause| protocol::Cause {
        step: cause.step,
        why: one_line(&view.analysis().why(cause), LONGEST_TEXT),
        shown: cause.is_shown(),
        location: view.step(cause.step),
    });
    protocol::Incident {
        kind: incident.kind(),
        step: incident.step(),
        message: one_line(&incident.message(), LONGEST_TEXT),
        // A raw record's error lies far to the right, out of sight.
        location: match view.form {
            Form::Raw => view.record(incident.record()),
            Form::Transcript => view.evidence(&incident.evidence()),
        },
        cause,
        repaired: incident.repaired_by(),
        fate: incident.fate(),
    }
}
