use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::Evidence;

use crate::facts::{Action, CallFacts};
use crate::phrases::code;
use crate::secrets::{self, Kind};

pub static RULE: Rule = Rule {
    id: "leaked-secret",
    severity: Severity::Warning,
    mode: &taxonomy::LEAKED_SECRET,
    prior: -1.0,
    preview: false,
    summary: "An API key, a token or a private key reached the log.",
    details: "It has been sent to the model's provider and now lies in a file that people share, so replace it. The finding \
              never shows the secret.\n\nThe rule looks at commands, and at the results of calls that read settings, \
              credentials or the environment. Passwords do not count, as most are examples in tests. Redaction is wider than \
              this rule: it covers all text that is sent or exported.",
    check,
};

/// It never holds the secret itself.
struct LeakedSecret {
    kind: Kind,
    file: Option<String>,
}

impl LeakedSecret {
    fn source(&self) -> String {
        self.file.as_deref().map_or("a command".to_owned(), code)
    }
}

impl Wording for LeakedSecret {
    fn headline(&self) -> String {
        let article = if self.kind == Kind::ApiKey { "an" } else { "a" };
        format!("{article} {} from {} is in the log", self.kind.name(), self.source())
    }

    fn advice(&self) -> String {
        format!("Replace the {} from {}, and do not print it again", self.kind.name(), self.source())
    }
}

const WINDOW: usize = 64 * 1024;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let mut reported = rustc_hash::FxHashSet::default();
    for (id, facts) in context.facts.calls() {
        let call = context.run.call(id);
        let command = facts.command.as_ref().filter(|command| command.size() < 2000 && is_sensitive(&command.stored()));
        let result = call.result.as_ref().filter(|_| command.is_some() || reads_settings(context, facts));
        for text in command.into_iter().chain(result.map(|result| &result.output)) {
            let shown = text.head(WINDOW);
            let mut found = secrets::find(&shown).into_iter().filter(|secret| {
                secret.kind != Kind::Password && (secret.kind != Kind::Token || secret.range.len() >= 32)
            });
            let Some(secret) = found.find(|secret| reported.insert(shown[secret.range.clone()].to_owned())) else {
                continue;
            };
            let file = facts.actions.iter().find_map(Action::file).map(|file| context.name_of(file));
            let span = text.locate(secret.range).unwrap_or(call.record);
            findings.push(
                Finding::new(&RULE, id.step, LeakedSecret { kind: secret.kind, file: file.clone() })
                    .about(Subject::Name(secret.kind.name().to_owned()))
                    .about(file.map(Subject::File))
                    .with_evidence(Evidence { step: Some(id.step), quote: String::new(), span }),
            );
        }
    }
}

fn reads_settings(context: &Context, call: &CallFacts) -> bool {
    let files = call.actions.iter().filter(|action| matches!(action, Action::Read { .. })).filter_map(Action::file);
    files.map(|file| &context.facts.files[file]).any(|file| !file.is_code() && is_sensitive(&file.path))
}

fn is_sensitive(text: &str) -> bool {
    static CUES: crate::phrases::Phrases = crate::phrases::Phrases::new(&[
        "env",
        "printenv",
        "export",
        "credentials",
        "secret",
        "secrets",
        "token",
        "key",
        "api_key",
        "auth",
        "authorization",
        "config",
        "settings",
        "pem",
        "id_rsa",
        "id_ed25519",
        "npmrc",
        "netrc",
        "pypirc",
        "bashrc",
        "zshrc",
    ]);
    CUES.occur_in(text)
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_on_a_key_and_never_shows_it() {
        let key = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
        let script = Script::new("Look").shell("cat .env", &format!("GITHUB_TOKEN={key}"));
        assert!(!format!("{:?}", script.clone().analyse().findings()).contains(&key));
        script.fires("leaked-secret", 1);
        Script::new("Look").shell("cat .env", "PORT=8080").silent("leaked-secret");
    }
}
