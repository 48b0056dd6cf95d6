# For a fork of TVM: copy this to .github/workflows/, and set the repository variable
# KERNEL_REPRO to the owner/name of the kernel-repro repository. It needs no GPU.
name: Code generation

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: code-generation-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    env:
      CCACHE_DIR: ${{ github.workspace }}/ccache
      # With relative paths, the second build finds nearly all of the first in the cache.
      CCACHE_BASEDIR: ${{ github.workspace }}
      CCACHE_NOHASHDIR: "true"
    steps:
      - name: Require KERNEL_REPRO
        if: vars.KERNEL_REPRO == ''
        run: echo "::error::set the repository variable KERNEL_REPRO" && exit 1
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.KERNEL_REPRO }}
          path: kernel-repro
      # The merge of the pull request into its base. Its first parent is that base.
      - uses: actions/checkout@v4
        with:
          path: new
          submodules: recursive
          fetch-depth: 2
      - id: base
        run: echo "commit=$(git -C new rev-parse HEAD^1)" >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v4
        with:
          ref: ${{ steps.base.outputs.commit }}
          path: old
          submodules: recursive
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: ccache
          key: ccache-${{ steps.base.outputs.commit }}
          restore-keys: ccache-
      - run: sudo apt-get update && sudo apt-get install -y ccache llvm-dev zlib1g-dev libxml2-dev
      - run: make -C kernel-repro .venv/installed
      - name: Build both
        run: |
          for tree in old new; do
            cmake -S "$tree" -B "$tree/build" -DCMAKE_BUILD_TYPE=Release -DUSE_LLVM=llvm-config \
              -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
            cmake --build "$tree/build" --parallel "$(nproc)"
            python -m venv "$tree.venv"
            "$tree.venv/bin/pip" install --quiet "./$tree/3rdparty/tvm-ffi" numpy ml_dtypes typing_extensions
          done
      - name: Compare
        env:
          PYTHONPATH: ${{ github.workspace }}/new/python
        run: >-
          kernel-repro/.venv/bin/repro compare --tvm-python new.venv/bin/python
          --baseline-python old.venv/bin/python --baseline-path old/python
          --cases 2000 --out comparison
      - if: always() && hashFiles('comparison/summary.md') != ''
        run: cat comparison/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: comparison
          path: comparison
          if-no-files-found: ignore
