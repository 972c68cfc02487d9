# A GitHub Actions workflow that loads the last day of ledgers and checks an indexer's Postgres against them.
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
      # 26 hours of 5-second ledgers, and the margin, so that a late start leaves no ledger unchecked.
      LEDGER_COUNT: 19000
      # The newest ledgers are left for the next night, since the indexer may not have written them yet.
      MARGIN: 100
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "stellar-completeness[postgres] @ git+$VERIFIER"
      - name: Load and verify
        env:
          PGPASSWORD: ${{ secrets.PGPASSWORD }}
        run: |
          stellar-completeness load "$LEDGERS" --lake lake --last "$LEDGER_COUNT"
          loaded() { python -c "import json; print(json.load(open('lake/lake.json'))['loaded_$1'])"; }
          stellar-completeness verify --lake lake --served "$SERVED" \
            --from "$(loaded from)" --to "$(($(loaded to) - MARGIN))"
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
