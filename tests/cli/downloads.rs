use super::*;
use sha2::{Digest, Sha256};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

const DATA: &str = "x,class\n1,a\n2,b\n3,a\n4,b\n";

/// Serves each answer once on loopback, and then closes. Returns a manifest that names the address.
fn serve(answers: Vec<String>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for (answer, stream) in answers.iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            stream.write_all(answer.as_bytes()).unwrap();
        }
    });
    let hash: String = Sha256::digest(DATA).iter().map(|byte| format!("{byte:02x}")).collect();
    format!(
        "evaluation.folds = 2\nclassifiers = [{{ scheme = 'ZeroR' }}]\n\
         [[datasets]]\nurl = 'http://{address}/sets/tiny.csv?raw=1'\nsha256 = '{hash}'\n"
    )
}

fn answer(status: &str, length: usize, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}")
}

fn check(sandbox: &Sandbox) -> support::Output {
    sandbox.command(&["check", "m.toml"]).env("NO_PROXY", "127.0.0.1").output().unwrap().into()
}

#[test]
fn a_file_is_downloaded_once_and_only_if_it_is_right() {
    let faults = [
        (answer("404 Not Found", 0, ""), "404"),
        (answer("200 OK", DATA.len(), &DATA[..9]), "cannot download"),
        (answer("200 OK", DATA.len(), &DATA.replace('4', "5")), "is not the expected file"),
        (answer("200 OK", 1 << 40, ""), "over the limit"),
    ];
    let answers = faults.iter().map(|(answer, _)| answer.clone()).chain([answer("200 OK", DATA.len(), DATA)]);
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", serve(answers.collect()));
    for (_, message) in &faults {
        check(&sandbox).exits(2).says(message);
        assert!(files_under(&sandbox.path("results")).is_empty());
    }
    check(&sandbox).exits(0).says("downloading").prints("tiny: 4 rows");
    assert_eq!(check(&sandbox).exits(0).stderr, "");
}

#[test]
fn a_local_copy_is_used_offline_and_still_checked() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", serve(Vec::new())).write("copies/tiny.csv", DATA);
    sandbox.run("check m.toml --data-dir copies").exits(0);
    edit(&sandbox, "copies/tiny.csv", "4", "5");
    sandbox.run("check m.toml --data-dir copies").exits(2).says("is not the expected file");
    edit(&sandbox, "m.toml", "sha256", "#");
    sandbox.run("check m.toml").exits(2).says("needs the file's `sha256`");
}
