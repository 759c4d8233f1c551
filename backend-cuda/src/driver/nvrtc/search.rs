//! Where NVRTC may be installed, and what to tell a user who has none.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Nvrtc;

/// Newest first.
const FILE_NAMES: [&str; 2] = ["libnvrtc.so.13", "libnvrtc.so.12"];

const ADVICE: &str = "Install the CUDA toolkit (12 or 13, no newer than the driver), or NVRTC alone \
    with `conda install -c conda-forge cuda-nvrtc`. If it is somewhere else, set EINKORN_NVRTC to \
    the library or to its directory.";

/// Says why an NVRTC will not do, if it will not.
type Vet<'a> = &'a dyn Fn(&Nvrtc) -> Result<(), String>;

/// The first NVRTC that loads and that `vet` accepts.
pub(in crate::driver) fn find(vet: Vet<'_>) -> Result<Nvrtc, String> {
    first_usable(&candidates(&|name| env::var_os(name)), vet)
}

fn candidates(variable: &dyn Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
    let setting =
        |name: &str| -> Option<PathBuf> { variable(name).filter(|value| !value.is_empty()).map(PathBuf::from) };
    let files_in = |directory: &Path| FILE_NAMES.map(|name| directory.join(name));

    // An override that is wrong is an error, not a reason to use some other compiler.
    match setting("EINKORN_NVRTC") {
        Some(directory) if directory.is_dir() => return files_in(&directory).into(),
        Some(file) => return vec![file],
        None => {}
    }
    let roots: [Option<PathBuf>; 4] =
        [setting("CUDA_PATH"), setting("CUDA_HOME"), Some("/usr/local/cuda".into()), setting("CONDA_PREFIX")];
    let mut files: Vec<PathBuf> = FILE_NAMES.map(PathBuf::from).into();
    for root in roots.into_iter().flatten() {
        for file in [root.join("lib64"), root.join("lib")].iter().flat_map(|at| files_in(at)) {
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }
    files
}

fn first_usable(candidates: &[PathBuf], vet: Vet<'_>) -> Result<Nvrtc, String> {
    let mut tried: String = String::new();
    for file in candidates {
        let bare: bool = file.parent() == Some(Path::new(""));
        let reason: String = if bare || file.exists() {
            match Nvrtc::load(file).and_then(|nvrtc| vet(&nvrtc).map(|()| nvrtc)) {
                Ok(nvrtc) => return Ok(nvrtc),
                Err(reason) => reason,
            }
        } else {
            "no such file".into()
        };
        let place: &str = if bare { " on the loader's path" } else { "" };
        tried += &format!("  {}{place}: {reason}\n", file.display());
    }
    Err(format!(
        "found no usable NVRTC, the library that compiles kernels for the GPU. Looked for:\n\
         {tried}{ADVICE}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidates_with(settings: &[(&str, &str)]) -> Vec<PathBuf> {
        candidates(&|name| Some(settings.iter().find(|set| set.0 == name)?.1.into()))
    }

    #[test]
    fn the_loader_comes_first_and_conda_last() {
        let files = candidates_with(&[("CONDA_PREFIX", "/conda"), ("CUDA_HOME", "/toolkit")]);
        let place = |file: &str| files.iter().position(|at| at == Path::new(file)).unwrap();
        let order = [
            "libnvrtc.so.13",
            "libnvrtc.so.12",
            "/toolkit/lib64/libnvrtc.so.13",
            "/usr/local/cuda/lib64/libnvrtc.so.12",
            "/conda/lib/libnvrtc.so.13",
        ];
        assert!(order.map(place).is_sorted());
    }

    #[test]
    fn an_override_is_the_only_candidate() {
        let file = candidates_with(&[("EINKORN_NVRTC", "/a/nvrtc.so"), ("CUDA_HOME", "/toolkit")]);
        assert_eq!(file, [Path::new("/a/nvrtc.so")]);
        let directory = candidates_with(&[("EINKORN_NVRTC", ".")]);
        assert_eq!(directory, ["./libnvrtc.so.13", "./libnvrtc.so.12"].map(Path::new));
    }

    #[test]
    fn a_missing_nvrtc_says_where_it_looked_and_how_to_get_one() {
        let not_a_library = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
        let files = ["libno-such-nvrtc.so", "/no/such/libnvrtc.so.13", not_a_library];
        let message = first_usable(&files.map(PathBuf::from), &|_| Ok(())).err().unwrap();
        for expected in [
            "libno-such-nvrtc.so on the loader's path",
            "/no/such/libnvrtc.so.13: no such file",
            not_a_library,
            "conda-forge cuda-nvrtc",
            "EINKORN_NVRTC",
        ] {
            assert!(message.contains(expected), "{message}");
        }
    }
}
