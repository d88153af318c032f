name: tests

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: tests
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
        with:
          enable-cache: false
      # The checks of .ci/run that need no outside program.
      - env:
          UV_NO_SYNC: "1"
        run: |
          uv venv
          uv pip install --constraints constraints.txt --group dev --editable .
          uv run ruff check
          uv run ruff format --check
          uv run mypy
          uv run lint-imports
          uv run pytest --numprocesses auto
