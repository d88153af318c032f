name: bundlegate

on: # zizmor: ignore[dangerous-triggers] Commands check their author, and run nothing from a pull request.
  pull_request:
  merge_group:
  push:
    branches: [main, master]
  issue_comment:
    types: [created]
  workflow_dispatch:
    inputs:
      project:
        description: The project to run. Leave it empty to run all.

permissions: {}

jobs:
  gate:
    name: gate
    # A skipped job counts as passing, so this names only the events that it leaves out.
    if: github.event_name != 'issue_comment' && github.event_name != 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency:
      group: bundlegate-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ACTION

  # No concurrency group here: one would cancel a verdict that waits for its turn.
  commands:
    name: commands
    if: >-
      github.event_name == 'workflow_dispatch' || (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/bu') || contains(github.event.comment.body, '/ve')))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # to add to the ledger branch
      pull-requests: write # to comment, and to open a promotion
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ACTION
        with:
          mode: live
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          AZURE_OPENAI_API_KEY: ${{ secrets.AZURE_OPENAI_API_KEY }}
