name: bundlegate
description: Gate knowledge bundles on pull requests, run their mandates, and record verdicts.
branding:
  icon: check-square
  color: blue

inputs:
  paths:
    description: Bundles, or folders of them, one to a line. By default the roots in bundlegate.toml.
    default: ""
  mode:
    description: "`lint`, `dry-run` (the whole gate), or `live` (also lets a command call a model)."
    default: dry-run
  fail-on:
    description: "What fails the check: `error`, `warning` or `never`."
    default: error
  profile:
    description: The model profile. By default `run.profile` in bundlegate.toml.
    default: ""
  max-rounds:
    description: The most rounds for one approach.
    default: ""
  max-tokens:
    description: The most tokens for one command, all its projects and shards together.
    default: ""
  top-k:
    description: The most earlier verdicts shown for one approach.
    default: ""
  mcp-config:
    description: A file on the default branch that names the outside tools that a model may call.
    default: ""
  extras:
    description: Extras to install, such as `mcp,azure`.
    default: ""
  site:
    description: "`auto` draws what a large change bears on, `full` every page of its bundles, and `none` no site."
    default: auto
  stage:
    description: "`all`, or for a sharded run `plan`, `run` or `merge`. `site` only builds the default branch's site."
    default: all
  shards:
    description: With the stage `plan`, the most jobs to share a run among.
    default: ""
  shard:
    description: With the stage `run`, this job's number in the matrix.
    default: ""
  upload:
    description: The name of the download that holds site, artefacts, SARIF and records. Empty for none.
    default: bundlegate
  retention-days:
    description: How long GitHub keeps that download. By default the repository's setting.
    default: ""
  token:
    description: The token that comments and writes the ledger.
    default: ${{ github.token }}
  app-login:
    description: Who the token comments as, if it is a GitHub App's.
    default: github-actions[bot]

outputs:
  status:
    description: "`passed` or `failed` for the gate; `done`, `planned`, `refused` or `failed` for a command; or `skipped`."
    value: ${{ steps.ci.outputs.status }}
  errors:
    description: The number of lint errors.
    value: ${{ steps.ci.outputs.errors }}
  warnings:
    description: The number of lint warnings.
    value: ${{ steps.ci.outputs.warnings }}
  validated:
    description: The number of validated approaches.
    value: ${{ steps.ci.outputs.validated }}
  pending:
    description: The number of proposals that wait for a verdict.
    value: ${{ steps.ci.outputs.pending }}
  site:
    description: The folder that holds the site.
    value: ${{ steps.ci.outputs.site }}
  artefacts:
    description: The folder that holds the frozen artefacts.
    value: ${{ steps.ci.outputs.artefacts }}
  sarif:
    description: The findings, as a SARIF file.
    value: ${{ steps.ci.outputs.sarif }}
  outbox:
    description: The folder that holds this step's run records.
    value: ${{ steps.ci.outputs.outbox }}
  matrix:
    description: With the stage `plan`, the job matrix as JSON.
    value: ${{ steps.ci.outputs.matrix }}

runs:
  using: composite
  steps:
    # Both steps work outside the workspace, where a pull request could configure uv.
    - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      with:
        version: "0.14.0"
        enable-cache: false
        add-problem-matchers: false # they would make annotations of logged text
        working-directory: ${{ github.action_path }}
    - name: Install bundlegate
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        EXTRAS: ${{ inputs.extras }}
        MODE: ${{ inputs.mode }}
        SITE: ${{ inputs.site }}
      run: bash .action/install "$RUNNER_TEMP/bundlegate"
    - name: Run bundlegate
      id: ci
      shell: bash
      env:
        BUNDLEGATE_TOKEN: ${{ inputs.token }}
        IN_PATHS: ${{ inputs.paths }}
        IN_MODE: ${{ inputs.mode }}
        IN_FAIL_ON: ${{ inputs.fail-on }}
        IN_PROFILE: ${{ inputs.profile }}
        IN_MAX_ROUNDS: ${{ inputs.max-rounds }}
        IN_MAX_TOKENS: ${{ inputs.max-tokens }}
        IN_TOP_K: ${{ inputs.top-k }}
        IN_MCP_CONFIG: ${{ inputs.mcp-config }}
        IN_SITE: ${{ inputs.site }}
        IN_STAGE: ${{ inputs.stage }}
        IN_SHARDS: ${{ inputs.shards }}
        IN_SHARD: ${{ inputs.shard }}
        IN_APP_LOGIN: ${{ inputs.app-login }}
      run: >-
        exec "$RUNNER_TEMP/bundlegate/bin/bundlegate" ci
        --paths="$IN_PATHS" --mode="$IN_MODE" --fail-on="$IN_FAIL_ON" --profile="$IN_PROFILE"
        --max-rounds="$IN_MAX_ROUNDS" --max-tokens="$IN_MAX_TOKENS" --top-k="$IN_TOP_K"
        --mcp-config="$IN_MCP_CONFIG" --stage="$IN_STAGE" --shards="$IN_SHARDS" --shard="$IN_SHARD"
        --site="$IN_SITE" --app-login="$IN_APP_LOGIN" 2>&1
    - id: upload
      continue-on-error: true # a full storage quota says nothing about the bundles
      if: ${{ !cancelled() && inputs.upload != '' && steps.ci.outputs.download != '' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.upload }}${{ inputs.shard }}
        overwrite: true
        if-no-files-found: ignore
        include-hidden-files: true # the site's .nojekyll
        retention-days: ${{ inputs.retention-days }}
        path: ${{ steps.ci.outputs.download }}
    - if: ${{ !cancelled() && steps.upload.outcome == 'failure' }}
      shell: bash
      run: >-
        echo "::warning title=bundlegate::The upload failed, so this job has no download.
        If the storage quota is full, delete old artifacts or lower retention-days."
