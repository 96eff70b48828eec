//! The stored format: JSON objects that each say their `version` and `kind`. A bundle has one on each line.

use serde::{Deserialize, Serialize};

use crate::{Case, Error, Mode};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Entry {
    Case(Box<Case>),
    Mode(Mode),
}

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    entry: T,
}

impl Entry {
    pub fn parse(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let invalid = |error: serde_json::Error| Error(format!("it is no case or mode ({error})"));
        match serde_json::from_str::<Head>(text).map_err(invalid)?.version {
            VERSION => serde_json::from_str(text).map_err(invalid),
            other => Err(Error(format!("it has format version {other}, and this trajlint reads version {VERSION}"))),
        }
    }

    /// With its line feed. It fails for a path that is no Unicode.
    pub fn line(&self) -> Result<String, Error> {
        let line = serde_json::to_string(&Versioned { version: VERSION, entry: self });
        line.map(|line| line + "\n").map_err(|error| Error(error.to_string()))
    }
}
