name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0
      - name: Allow user namespaces, which keep the tests off the network
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: sh shell/test.sh --all
      - run: PATH="$PWD/dist/.toolchain/bin:$PATH" bun run upgrade-test

  versions:
    name: ${{ matrix.program }} ${{ matrix.version || 'newest' }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { program: tmux, version: 3.2a }
          - { program: tmux, version: "3.4" }
          - { program: tmux }
          - program: git
            version: "2.34"
            tests: test/git test/tasks test/landing test/e2e/tasks test/e2e/landing
          - { program: git }
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      PROGRAM: ${{ matrix.program }}
      VERSION: ${{ matrix.version }}
      TESTS: ${{ matrix.tests }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Allow user namespaces, which keep the tests off the network
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Put that version, and nothing else of its package, first on PATH
        run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/package" --override-channels --channel conda-forge \
            "$PROGRAM${VERSION:+=$VERSION}"
          mkdir "$RUNNER_TEMP/bin"
          ln -s "$RUNNER_TEMP/package/bin/$PROGRAM" "$RUNNER_TEMP/bin/"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - name: Test
        run: |
          read -ra tests <<<"$TESTS"
          sh shell/test.sh --parallel --only-failures "${tests[@]}"

  release:
    if: github.ref_type == 'tag'
    needs: [test, versions]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check the tag against package.json
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - name: Build every platform
        run: |
          root=$PWD
          . shell/toolchain.sh
          get_bun
          get_dependencies production
          PATH="$toolchain/bin:$PATH" bun run release
      - name: Install the result
        run: |
          home=$(mktemp -d)
          env -i HOME="$home" PATH=/usr/bin:/bin sh dist/release/install.sh
          env -i HOME="$home" PATH=/usr/bin:/bin "$home/.local/bin/wt" doctor
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes
