use einkorn::ErrorKind;
use einkorn::prelude::*;

#[test]
fn an_error_crosses_threads_and_anyhow_with_its_kind() {
    let work = || -> anyhow::Result<()> {
        View::from_slice(&einkorn::cpu(), "x", [3], &[1])?;
        Ok(())
    };
    let error = std::thread::spawn(work).join().unwrap().unwrap_err().context("while loading");
    assert!(matches!(error.downcast_ref::<einkorn::Error>().unwrap().kind(), ErrorKind::InvalidInput));
    assert_eq!(format!("{error:#}"), "while loading: view `x` of shape [3] has 3 elements, but the data has 1");
}
