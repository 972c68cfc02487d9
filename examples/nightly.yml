# A GitHub Actions workflow that checks the last day of an indexer's Postgres against the public ledgers.
# Set the variables VERIFIER (this project's Git URL) and SERVED (a postgresql:// URL), and the secret PGPASSWORD.
name: Completeness

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      VERIFIER: ${{ vars.VERIFIER }}
      SERVED: ${{ vars.SERVED }}
      LEDGERS: s3://aws-public-blockchain/v1.1/stellar/ledgers/pubnet
      # More than a day, so that neither a late start nor the ledgers left to settle go unchecked.
      WINDOW: 27h
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "stellar-completeness[postgres] @ git+$VERIFIER"
      - name: Verify
        env:
          PGPASSWORD: ${{ secrets.PGPASSWORD }}
        run: stellar-completeness verify --lake "$LEDGERS" --served "$SERVED" --since "$WINDOW"
      - name: Write the report
        if: ${{ !cancelled() }}
        env:
          PGPASSWORD: ${{ secrets.PGPASSWORD }}
        run: stellar-completeness report --out report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
