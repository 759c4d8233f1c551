//! Runs the calling test again as the ranks of an Open MPI job, on this machine alone.

// Each test binary uses a part of this.
#![allow(dead_code)]

use std::os::unix::fs::MetadataExt;
use std::process::Command;

const IS_RANK: &str = "EINKORN_TEST_RANK";
const FINISHED: &str = "-- a rank has finished --";
/// What `timeout` exits with when the time is up, and when it then has to kill.
const TIMED_OUT: [i32; 2] = [124, 137];

pub struct Mpirun {
    ranks: usize,
    command: Command,
}

pub struct Ended {
    ranks: usize,
    status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Mpirun {
    pub fn new(ranks: usize) -> Self {
        let mut command = Command::new("timeout");
        command.args(["--kill-after=10", "180", "mpirun", "--oversubscribe", "--bind-to", "none", "-n"]);
        command.arg(ranks.to_string()).env(IS_RANK, "1").env("RAYON_NUM_THREADS", "2").env_remove("EINKORN_SPACE");
        for (name, value) in [
            ("plm", "isolated"),
            ("pml", "ob1"),
            ("btl", "self,vader"),
            ("osc", "sm"),
            ("oob_tcp_if_include", "127.0.0.0/8"),
            ("btl_tcp_if_include", "127.0.0.0/8"),
            // Containers often forbid one process to read another's memory.
            ("btl_vader_single_copy_mechanism", "none"),
        ] {
            command.env(format!("OMPI_MCA_{name}"), value);
        }
        Self { ranks, command }
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sockets on the loopback interface stand in for a network.
    pub fn over_tcp(self) -> Self {
        self.variable("OMPI_MCA_btl", "self,tcp")
    }

    /// In each rank, the test's first call of this runs `rank` and ends the process.
    pub fn run(mut self, rank: impl FnOnce()) -> Ended {
        if std::env::var_os(IS_RANK).is_some() {
            rank();
            println!("{FINISHED}");
            std::process::exit(0);
        }
        // Jobs that start together would race to make one session folder.
        let session = tempfile::tempdir().unwrap();
        if session.path().metadata().unwrap().uid() == 0 {
            self.command.arg("--allow-run-as-root");
        }
        let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
        self.command.env("OMPI_MCA_orte_tmpdir_base", session.path()).arg(std::env::current_exe().unwrap());
        let output = self.command.args([&test, "--exact", "--include-ignored", "--nocapture"]).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let status = output.status.code();
        assert!(status.is_some_and(|code| !TIMED_OUT.contains(&code)), "{} ranks hung:\n{out}\n{err}", self.ranks);
        Ended { ranks: self.ranks, status, out, err }
    }
}

impl Ended {
    #[track_caller]
    pub fn assert_succeeded(&self) {
        let Self { ranks, status, out, err } = self;
        assert_eq!((*status, out.matches(FINISHED).count()), (Some(0), *ranks), "on {ranks} ranks:\n{out}\n{err}");
    }

    /// The job must have ended with status 1, and with a line on stderr that has each of `words`.
    #[track_caller]
    pub fn assert_failed(&self, words: &[&str]) {
        let Self { ranks, status, err, .. } = self;
        assert_eq!(*status, Some(1), "on {ranks} ranks:\n{err}");
        let tells = |line: &str| line.contains("ends the job") && words.iter().all(|word| line.contains(word));
        assert!(err.lines().any(tells), "on {ranks} ranks, no line has {words:?}:\n{err}");
    }
}
