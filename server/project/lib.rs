//! The user's machine: settings, logs on disk and stored results.
