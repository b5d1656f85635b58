name: AggRoot conformance
description: Certify an implementation of AggRoot agent files, and fail the job if the gate fails.
inputs:
  adapter:
    description: The command that starts your adapter, as you would type it in bash.
    required: true
  level:
    description: The level of the gate, core or strict.
    default: core
  only:
    description: Profiles, areas or requirement ids to judge, separated by spaces. By default, all.
    default: ""
  baseline:
    description: A file of known failures, written by --write-baseline.
    default: ""
  seed:
    description: A number, or random.
    default: "1"
  reports:
    description: The folder for report.json, junit.xml, report.html, summary.md and badge.json.
    default: conformance-reports
runs:
  using: composite
  steps:
    - name: Remove the last run's reports # first, since any later step may fail
      shell: bash
      env:
        REPORTS: ${{ inputs.reports }}
      run: rm -f -- "$REPORTS"/{report.json,junit.xml,report.html,summary.md,badge.json}
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false # your adapter keeps the job's own Python
    - name: Install the suite
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/aggroot-conformance"
        "$PYTHON" -m pip --python "$RUNNER_TEMP/aggroot-conformance" install --quiet "$GITHUB_ACTION_PATH"
    - name: Certify
      shell: bash
      env:
        ADAPTER: ${{ inputs.adapter }}
        LEVEL: ${{ inputs.level }}
        ONLY: ${{ inputs.only }}
        BASELINE: ${{ inputs.baseline }}
        SEED: ${{ inputs.seed }}
        REPORTS: ${{ inputs.reports }}
      run: |
        options=(--level="$LEVEL" --seed="$SEED" --json="$REPORTS/report.json" --junit="$REPORTS/junit.xml")
        options+=(--html="$REPORTS/report.html" --markdown="$REPORTS/summary.md" --badge="$REPORTS/badge.json")
        for name in $ONLY; do options+=(--only="$name"); done
        if [ -n "$BASELINE" ]; then options+=(--baseline="$BASELINE"); fi
        scripts=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        status=0
        "$RUNNER_TEMP/aggroot-conformance/$scripts/aggroot-conformance" certify "${options[@]}" \
          -- bash -c "$ADAPTER" || status=$?
        if [ -f "$REPORTS/summary.md" ]; then cat "$REPORTS/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
