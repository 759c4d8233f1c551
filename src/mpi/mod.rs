//! Views across machines, through MPI.
