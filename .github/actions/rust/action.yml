name: Rust
description: Installs the Rust release that the project supports, and restores its build cache.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --component clippy --component rustfmt
        rustup default 1.95
    - uses: Swatinem/rust-cache@v2
