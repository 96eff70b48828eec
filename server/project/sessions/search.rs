//! Searching many logs.

use anyhow::Result;
use trajlint_analysis::search::{self, Hit, Query};

use super::sieve::Sieve;
use super::{Session, Sessions, Spot};

/// A run with hits.
pub struct Found {
    pub session: Session,
    pub hits: Vec<(Spot, Hit)>,
}

impl Sessions<'_> {
    pub fn search<'q>(&'q self, query: &'q Query) -> impl Iterator<Item = Result<Found>> {
        self.sift(Sieve::for_query(query), move |trace, index| {
            let (run, _) = self.shown(&trace.runs[index]);
            let session = Session::of(trace, index, &run);
            let hits = search::hits(&run, query, session.heading.time).into_iter();
            let hits: Vec<_> = hits.map(|hit| (Spot::new(trace, hit.span), hit)).collect();
            if hits.is_empty() { None } else { Some(Found { session, hits }) }
        })
    }
}
