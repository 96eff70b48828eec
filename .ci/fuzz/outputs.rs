//! Any outputs of test runners and other programs, with a form feed between them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let commands = ["pytest", "cat a.py", "sed -i 2,3d a.py", "python a.py"].into_iter().cycle();
    trajlint_fuzz::analyse(trajlint_fuzz::session(commands.zip(text.split('\u{c}'))));
});
