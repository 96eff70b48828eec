//! Two sweeps compared, for scripts.

use serde_json::{Value, json};

use super::{Comparison, Task};

impl Comparison<'_> {
    pub fn json(&self) -> Value {
        let sweep = |side: usize| {
            let sweep = &self.sweeps[side];
            json!({
                "path": sweep.name,
                "runs": sweep.survey.runs.len(),
                "pass_rate": self.pass_rate(side),
                "unpaired": self.unpaired[side],
            })
        };
        let modes = self.modes().into_iter();
        let modes = modes.map(|mode| json!({"mode": mode.name, "before": mode.runs[0], "after": mode.runs[1]}));
        json!({
            "before": sweep(0),
            "after": sweep(1),
            "shared_tasks": self.tasks.len(),
            "regressed": self.regressed().map(task).collect::<Value>(),
            "fixed": self.fixed().map(task).collect::<Value>(),
            "p_value": self.p_value(),
            "significant": self.is_significant(),
            "modes": modes.collect::<Value>(),
        })
    }
}

fn task(task: &Task) -> Value {
    let side = |side: usize| {
        let record = &task.pair()[side].record;
        json!({
            "passed": task.passed(side),
            "runs": task.runs[side].len(),
            "file": record.file,
            "run": record.run,
            "only_here": task.done_only_by(side),
        })
    };
    json!({"task": task.name, "before": side(0), "after": side(1), "diagnosis": task.diagnosis()})
}
