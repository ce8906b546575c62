set positional-arguments

# List the recipes
_default:
    @just --list

# Run an experiment: just run experiments/uci.toml
run *args:
    cargo run --release --quiet -- run "$@"

# Run the tests; they need only Rust
test *args:
    cargo test --release "$@"

# Compare predictions with real Weka on ARFF files or folders; needs a JDK and pip
parity *args: _build
    scripts/parity.py "$@"

# Time tenfold beside Weka and other libraries; --help lists the suites
bench *args: _build
    benches/bench.py "$@"

# Run an experiment through a real two-node Slurm on loopback; needs root and Debian's Slurm packages
test-slurm: _build
    scripts/test-slurm target/release/tenfold

# Rewrite the generated files: the scheme reference, the revision record and the committed results
refresh: _build
    target/release/tenfold schemes --markdown > docs/schemes.md
    TENFOLD_RECORD=1 cargo test --release --lib revisions
    target/release/tenfold run experiments/uci.toml --no-cache > /dev/null

# Everything that CI checks
ci:
    .ci/run

_build:
    cargo build --release --quiet
