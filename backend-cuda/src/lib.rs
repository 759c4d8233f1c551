//! The CUDA backend of einkorn. Use it through the `einkorn` crate.
