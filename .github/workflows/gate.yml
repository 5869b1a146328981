# Fails a pull request that makes the suite slower. To copy it to another project, install skytune
# in place of the scripts/gate line, and run:
#   skytune check SUITE.toml --base-ref "$BASE" -o build/gate
name: Performance gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge commit, and its first parent, which is the base.
          fetch-depth: 2
          persist-credentials: false

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Compare with the base
        env:
          BASE: HEAD^1
          # A line "Accept: CASE" in the description marks an intended change.
          DESCRIPTION: ${{ github.event.pull_request.body }}
        run: |
          mapfile -t accepted < <(tr -d '\r' <<<"$DESCRIPTION" | sed -n 's/^Accept: */--accept=/p')
          status=0
          scripts/gate "$BASE" "${accepted[@]}" || status=$?
          if [ "$status" = 3 ]; then
            echo "::warning::The runner was too noisy for a verdict; the summary gives the budget needed."
          else
            exit "$status"
          fi

      - name: Show the summary
        if: always() && hashFiles('build/gate/summary.md') != ''
        run: cat build/gate/summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gate
          path: build/gate
