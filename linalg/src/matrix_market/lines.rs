//! A file's lines, and errors that name one.

use std::fmt::Display;
use std::io::{self, BufRead};

use einkorn_core::{Error, ErrorKind, Result};

/// The format allows 1,024 bytes. This limit only keeps a file with no line ends from filling the memory.
const LONGEST_LINE: usize = 1 << 20;

pub(super) struct Lines<'a> {
    reader: &'a mut dyn BufRead,
    number: usize,
    bytes: Vec<u8>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(reader: &'a mut dyn BufRead) -> Self {
        Self { reader, number: 0, bytes: Vec::new() }
    }

    /// Moves to the next line that is not blank, and says whether there is one.
    pub(super) fn advance(&mut self) -> Result<bool> {
        while self.read_line()? {
            if !self.bytes.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A line ends in LF, CR or both.
    fn read_line(&mut self) -> Result<bool> {
        self.bytes.clear();
        self.number += 1;
        loop {
            let buffer = self.reader.fill_buf().map_err(from_io)?;
            let Some(end) = buffer.iter().position(|&byte| byte == b'\n' || byte == b'\r') else {
                let len = buffer.len();
                self.bytes.extend_from_slice(buffer);
                self.reader.consume(len);
                match len {
                    0 => return Ok(!self.bytes.is_empty()),
                    _ if self.bytes.len() > LONGEST_LINE => return Err(self.error("it is over a million bytes long")),
                    _ => continue,
                }
            };
            let is_return = buffer[end] == b'\r';
            self.bytes.extend_from_slice(&buffer[..end]);
            self.reader.consume(end + 1);
            if is_return && self.reader.fill_buf().map_err(from_io)?.starts_with(b"\n") {
                self.reader.consume(1);
            }
            return Ok(true);
        }
    }

    /// As `advance`, past comments too.
    pub(super) fn advance_to_data(&mut self) -> Result<bool> {
        while self.advance()? {
            if !self.bytes.trim_ascii_start().starts_with(b"%") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    pub(super) fn error(&self, why: impl Display) -> Error {
        invalid_data(format!("line {}: {why}", self.number))
    }
}

/// The start of a text, for an error to quote.
pub(super) fn quoted(text: &str) -> String {
    let shown: String = text.trim().chars().take(60).flat_map(char::escape_debug).collect();
    format!("`{shown}`")
}

pub(super) fn invalid_data(message: String) -> Error {
    Error::new(ErrorKind::InvalidData, message)
}

/// An error of the system's, or of the decompressor's.
pub(super) fn from_io(error: io::Error) -> Error {
    match error.kind() {
        _ if error.raw_os_error().is_some() => Error::new(ErrorKind::Io, error.to_string()),
        io::ErrorKind::UnexpectedEof => invalid_data("it is truncated".to_owned()),
        io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => invalid_data(format!("it is damaged: {error}")),
        _ => Error::new(ErrorKind::Io, error.to_string()),
    }
}
