name: book

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run
        env:
          MEMCAP_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make .venv/ready
      # The site and the command's process handling are tested on Linux. The reports run here too.
      - run: .venv/bin/python -m pytest -n 2 --dist loadfile --ignore tests/_sphinx --ignore tests/_cli/test_commands.py --ignore tests/_cli/test_execution.py tests

  # What pip and conda users get: the newest of everything, and no lock file.
  unlocked:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends texlive-xetex texlive-latex-extra \
            texlive-fonts-recommended fonts-freefont-otf latexmk xindy tex-gyre
      - run: python -m venv .latest && .latest/bin/pip install -e ".[book]" --group dev
      - run: make --keep-going BIN=.latest/bin book test seeds reruns pdf

  # pyproject.toml bounds numba, since _utils/jit.py subclasses its private cache classes. If this
  # job passes with a newer numba, the bound can be raised.
  newest-numba:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: python -m venv .latest && .latest/bin/pip install -e ".[book]" --group dev
      # pip reports the conflict with the bound, and installs all the same.
      - run: .latest/bin/pip install --upgrade numba
      - run: make BIN=.latest/bin test

  deploy:
    needs: build
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
