//! A run as one of many in a list.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use trajlint_analysis::heading::Heading;

/// Such as `2026-01-31 14:05`, in the user's time zone. `time` is in milliseconds since the Unix epoch.
pub fn local_time(time: Option<i64>) -> Option<String> {
    let time = Timestamp::from_millisecond(time?).ok()?;
    Some(time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string())
}

/// Such as `2026-01-31T13:05:00Z`.
pub fn utc_time(time: Option<i64>) -> Option<String> {
    Some(format!("{:.0}", Timestamp::from_millisecond(time?).ok()?))
}

/// Its time, its branch, and whether it is a fork.
pub fn details(heading: &Heading) -> Vec<String> {
    let fork = heading.is_fork.then(|| "fork".to_owned());
    [local_time(heading.time), heading.branch.clone(), fork].into_iter().flatten().collect()
}

/// Its title and its details.
pub fn headline(heading: &Heading) -> String {
    let details = details(heading);
    if details.is_empty() { heading.title.clone() } else { format!("{} ({})", heading.title, details.join(", ")) }
}
