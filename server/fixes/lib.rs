//! Forks, repairs, undos and lessons, as planned file changes.
