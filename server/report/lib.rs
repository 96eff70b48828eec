//! Views of an analysis: terminal, JSON, SARIF, transcript, pages and the flow picture.
