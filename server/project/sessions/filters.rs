//! A search as the user states it.

use anyhow::{Context, Error, Result};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use trajlint_analysis::search::{self, Query};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filters {
    pub text: String,
    pub file: Option<String>,
    /// The names of [`search::Kind`]s.
    pub kinds: Vec<String>,
    /// A day, a moment, or how long ago.
    pub since: Option<String>,
    pub until: Option<String>,
}

impl Filters {
    /// From one line, in which `file:`, `in:`, `since:` and `until:` stand among the words.
    pub fn typed(line: &str) -> Self {
        let (mut filters, mut is_quoted) = (Self::default(), false);
        for word in line.split_inclusive(' ') {
            let filter = word.trim().split_once(':').filter(|(_, value)| !is_quoted && !value.is_empty());
            match filter {
                Some(("file", path)) if !path.starts_with("//") => filters.file = Some(path.to_owned()),
                Some(("in", kinds)) => filters.kinds.extend(kinds.split(',').map(str::to_owned)),
                Some(("since", time)) => filters.since = Some(time.to_owned()),
                Some(("until", time)) => filters.until = Some(time.to_owned()),
                _ => filters.text += word,
            }
            is_quoted ^= word.matches('"').count() % 2 == 1;
        }
        filters
    }

    pub fn query(&self) -> Result<Query> {
        Ok(Query {
            words: search::words(&self.text),
            file: self.file.clone(),
            kinds: self.kinds.iter().map(|kind| kind.parse().map_err(Error::msg)).collect::<Result<_>>()?,
            since: self.since.as_deref().map(|time| moment(time, Ok)).transpose()?,
            until: self.until.as_deref().map(|time| moment(time, Date::tomorrow)).transpose()?,
        })
    }
}

/// In milliseconds since the Unix epoch. A day stands for the local midnight that begins `day_of` it.
fn moment(time: &str, day_of: fn(Date) -> Result<Date, jiff::Error>) -> Result<i64> {
    let moment = if let Ok(exact) = time.parse::<Timestamp>() {
        exact
    } else if let Ok(day) = Date::strptime("%Y-%m-%d", time) {
        day_of(day)?.to_zoned_datetime(TimeZone::system())?.timestamp()
    } else {
        let ago = time.parse::<Span>().ok();
        let ago =
            ago.with_context(|| format!("`{time}` is neither a day such as 2026-01-31 nor an age such as 3d or 2w"))?;
        ZonedDateTime::now().checked_sub(ago.abs())?.timestamp()
    };
    Ok(moment.as_millisecond())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_are_taken_from_among_the_words() {
        let filters = Filters::typed("no file:a.py such in:errors,calls \"x since:y z\" file:///b since:3d");
        assert_eq!(filters.text, "no such \"x since:y z\" file:///b ");
        assert_eq!(
            (filters.file.unwrap(), filters.kinds.len(), filters.since.unwrap()),
            ("a.py".into(), 2, "3d".into())
        );
    }

    #[test]
    fn a_day_is_covered_whole() {
        let day = Some("2026-01-15".to_owned());
        let query = Filters { since: day.clone(), until: day, ..Filters::default() }.query().unwrap();
        assert_eq!(query.until.unwrap() - query.since.unwrap(), 24 * 3600 * 1000);
        assert!(moment("3d", Ok).unwrap() < moment("2h", Ok).unwrap() && moment("soon", Ok).is_err());
    }
}
