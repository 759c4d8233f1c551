//! Each mistake draws one error, on the offending token. `TRYBUILD=overwrite` updates the snapshots.

use std::fs;

const MARK: &str = "// error";

#[test]
fn messages_match_their_snapshots() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}

/// A snapshot takes whatever rustc says, so this checks it against the lines that the case marks.
#[test]
fn each_marked_line_has_one_error_and_no_other_line_has_any() {
    let cases = fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().path());
    for case in cases.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let (source, snapshot) =
            (fs::read_to_string(&case).unwrap(), fs::read_to_string(case.with_extension("stderr")).unwrap());
        let marked: Vec<usize> =
            (1..).zip(source.lines()).filter(|(_, line)| line.ends_with(MARK)).map(|(number, _)| number).collect();
        let lines: Vec<&str> = snapshot.lines().collect();
        let headed = lines.windows(2).filter(|pair| pair[0].starts_with("error") || pair[0].starts_with("warning"));
        let mut reported: Vec<usize> = headed.map(|pair| pair[1].split(':').nth(1).unwrap().parse().unwrap()).collect();
        reported.sort_unstable();
        assert!(!marked.is_empty());
        assert_eq!(reported, marked, "in {}", case.display());
    }
}
