//! Data by address: downloaded once, and used only if its hash is right.

use super::Surroundings;
use crate::store::temporary_in;
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

const MAX_BYTES: u64 = 8 << 30;
const ANSWER_TIME: Duration = Duration::from_secs(30);
const BODY_TIME: Duration = Duration::from_secs(2 * 3600);

/// The local copy of `url`. `sha256` must be hexadecimal.
pub fn fetch(url: &str, name: &str, sha256: &str, around: &Surroundings) -> Result<PathBuf, String> {
    // The name only has to keep its extensions, which tell the format.
    let name: String = name.chars().filter(|&letter| letter.is_alphanumeric() || "._-".contains(letter)).collect();
    let path = around.downloads.join(format!("{}-{name}", sha256.to_lowercase()));
    if check(&path, url, sha256).is_ok() {
        return Ok(path);
    }
    (around.notify)(format!("downloading {url}"));
    let failure = |error: io::Error| format!("cannot download {url}: {error}");
    let mut file = temporary_in(&around.downloads).map_err(failure)?;
    receive(url, file.as_file_mut()).map_err(failure)?;
    check(file.path(), url, sha256)?;
    file.persist(&path).map_err(|error| failure(error.error))?;
    Ok(path)
}

fn receive(url: &str, file: &mut File) -> io::Result<()> {
    let request = ureq::get(url).config().timeout_connect(Some(ANSWER_TIME)).timeout_recv_body(Some(BODY_TIME));
    let response = request.timeout_recv_response(Some(ANSWER_TIME)).build().call().map_err(ureq::Error::into_io)?;
    let length = response.body().content_length();
    if length.is_some_and(|length| length > MAX_BYTES) {
        return Err(io::Error::other(format!("it is over the limit of {} GB", MAX_BYTES >> 30)));
    }
    let style = ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes}").map_err(io::Error::other)?;
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
    io::copy(&mut bar.wrap_read(response.into_body().into_with_config().limit(MAX_BYTES).reader()), file).map(drop)
}

/// Fails unless the file, which messages call `name`, has this hash.
pub fn check(path: &Path, name: &str, expected: &str) -> Result<(), String> {
    let actual = sha256(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    if actual.eq_ignore_ascii_case(expected) {
        return Ok(());
    }
    Err(format!("{name} is not the expected file: its sha256 is {actual}"))
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::new(File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
