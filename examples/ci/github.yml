# Copy to .github/workflows/balance.yml. Set the repository variables REIGNSIM_GIT to the git URL that you install
# reignsim from, and REIGNSIM_REV to a commit. Change `deck` to your scenario's folder.
name: balance
on: [push, pull_request]
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      REIGNSIM_GIT: ${{ vars.REIGNSIM_GIT }}
      REIGNSIM_REV: ${{ vars.REIGNSIM_REV }}
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/reignsim
          key: reignsim-${{ runner.os }}-${{ vars.REIGNSIM_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$REIGNSIM_GIT" --rev "$REIGNSIM_REV" reignsim
      # Saved now, so that a failed check does not cost the next job a build.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/reignsim
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - run: reignsim lint deck --no-save
      - run: reignsim check deck --baseline deck/baseline.toml --out balance --markdown "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: balance
          path: balance
