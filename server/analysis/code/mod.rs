mod line;
pub use line::defined_on;
