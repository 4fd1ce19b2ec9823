//! Holds the front end to answers that were worked out apart from it, and its tables to having a case for each row.

mod analysis;
mod extensions;
mod instructions;
mod messages;
mod numbers;
mod recovery;
mod source_text;
mod table;
mod values;

/// Fails a test with all of its faults at once.
#[track_caller]
fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
