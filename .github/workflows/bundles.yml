# Builds the three bundles. It has never been run: see docs/using/installing.md.
name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle needs a C library at least as new as that of the machine that built it.
          - { os: ubuntu-24.04, command: dist/GapFill/gapfill }
          - { os: windows-latest, command: dist/GapFill/gapfill.exe }
          - { os: macos-latest, command: dist/GapFill.app/Contents/MacOS/gapfill }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: |
          packages=$(PYTHONPATH=packaging python -c \
            "import launch; print(*(launch.QT_LIBRARIES | launch.X11_LIBRARIES).values())")
          sudo apt-get update
          # shellcheck disable=SC2086
          sudo apt-get install -y $packages fonts-dejavu-core
      - run: python packaging/launch.py bundle
      - name: Run every job
        run: python packaging/check_jobs.py ${{ matrix.command }}
      - name: Make the installer
        if: runner.os == 'Windows'
        run: |
          choco install nsis --no-progress
          $env:Path += ";${env:ProgramFiles(x86)}\NSIS"
          python packaging/bundle/installer.py
      - uses: actions/upload-artifact@v4
        with:
          name: gapfill-${{ runner.os }}
          path: dist/gapfill-*
