# Builds every package. A tag also drafts a release with them. Nothing goes to a registry.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  command:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2_28"
          args: --release --strip --out packages
      - name: Try the wheel
        run: |
          python -m pip install packages/*.whl
          glslink check examples/shaders
      # The wheel's binary, since on Linux it was built against an old C library.
      - name: Pack the binary
        env:
          NAME: glslink-${{ matrix.target }}
        run: |
          python -m zipfile --extract packages/*.whl wheel
          mkdir "$NAME"
          install wheel/*.data/scripts/glslink* "$NAME"
          cp README.md LICENSE-* "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "packages/$NAME.zip" "$NAME"
          else
            tar -czf "packages/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: packages/*
          if-no-files-found: error

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Rust
        run: |
          rustup update stable
          rustup target add wasm32-unknown-unknown
      - name: Build the command that the tests compare with
        run: cargo build --locked --release
      - name: Build, test and pack
        working-directory: bindings/npm
        run: |
          npm ci
          npm run build
          npm test
          npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: bindings/npm/glslink-*.tgz
          if-no-files-found: error

  vscode:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Build and pack
        working-directory: editors/vscode
        run: |
          npm ci
          npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: vscode
          path: editors/vscode/glslink.vsix
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [command, npm, vscode]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" packages/* --draft --verify-tag --generate-notes
