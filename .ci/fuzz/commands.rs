//! Any shell commands, with a form feed between them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let commands = text.split('\u{c}').map(|command| (command, "1\tdef close():\n2\t    pass"));
    trajlint_fuzz::analyse(trajlint_fuzz::session(commands.chain([("pytest", "NameError: 'close' is not defined")])));
});
