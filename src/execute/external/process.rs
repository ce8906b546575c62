//! A user's program, kept alive between folds.

use crate::execute::{Log, TICK};
use crate::learner::{Context, LearnError, Result};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// How long a program may take to finish dying, so that its last words reach the log.
const GRACE: Duration = Duration::from_millis(300);
/// An answer longer than this, plus as much again for each thousand numbers, is cut off.
const LINE_BYTES: u64 = 1 << 18;

pub struct Launcher {
    pub name: String,
    pub words: Vec<String>,
    pub folder: PathBuf,
    pub log: Arc<Log>,
}

pub struct Process {
    child: Child,
    requests: Sender<(Vec<u8>, u64)>,
    answers: Receiver<Vec<u8>>,
    logger: JoinHandle<()>,
}

impl Launcher {
    pub fn start(&self) -> Result<Process> {
        self.try_start().map_err(|error| LearnError::Failed(format!("cannot start `{}`: {error}", self.words[0])))
    }

    fn try_start(&self) -> io::Result<Process> {
        let folder = std::path::absolute(self.folder.join("."))?;
        let is_path = self.words[0].contains(std::path::is_separator);
        let mut command =
            Command::new(if is_path { folder.join(&self.words[0]) } else { self.words[0].clone().into() });
        command.args(&self.words[1..]).current_dir(folder);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        // Pipes block, so they get threads of their own and the fold's thread stays free to notice a time-out.
        let ((requests, inbox), (outbox, answers)) = (mpsc::channel::<(Vec<u8>, u64)>(), mpsc::channel());
        let mut output = BufReader::new(output);
        thread::spawn(move || {
            for (request, limit) in inbox {
                let answer = input.write_all(&request).ok().and_then(|()| read_line(&mut output, limit));
                if answer.is_none_or(|answer| outbox.send(answer).is_err()) {
                    return;
                }
            }
        });
        let (log, name, mut errors) = (self.log.clone(), self.name.clone(), BufReader::new(errors));
        let logger = thread::spawn(move || {
            while let Some(line) = read_line(&mut errors, LINE_BYTES) {
                log.line(&format!("{name}: {}", String::from_utf8_lossy(&line).trim_end()));
            }
        });
        Ok(Process { child, requests, answers, logger })
    }
}

fn read_line(reader: &mut impl BufRead, limit: u64) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(limit).read_until(b'\n', &mut line).ok().filter(|&length| length > 0).map(|_| line)
}

impl Process {
    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends the request and waits for one line, which should hold this many `numbers`.
    pub fn exchange(&mut self, request: Vec<u8>, numbers: usize, context: &Context) -> Result<Vec<u8>> {
        drop(self.requests.send((request, LINE_BYTES * (1 + numbers as u64 / 1000))));
        loop {
            match self.answers.recv_timeout(TICK) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) => context.check()?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        wait_briefly(|| !self.is_alive());
        let status = self.child.try_wait().ok().flatten().map_or("closed its output".to_owned(), |s| s.to_string());
        Err(LearnError::Failed(format!("the command ended without an answer ({status})")))
    }
}

fn wait_briefly(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Kills a process and all that it has started, since a wrapper script's child is what holds the core.
fn kill_family(eldest: Pid) {
    let Ok(mut system) = System::new() else { return };
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let mut family = vec![eldest];
    while let Some(member) = family.pop() {
        family
            .extend(system.processes().iter().filter(|(_, other)| other.parent() == Some(member)).map(|(pid, _)| pid));
        _ = system.process(member).map(sysinfo::Process::kill);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_alive() {
            kill_family(Pid::from_u32(self.child.id()));
        }
        drop(self.child.kill().and_then(|()| self.child.wait()));
        wait_briefly(|| self.logger.is_finished());
    }
}
