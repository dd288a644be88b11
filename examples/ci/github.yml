# Copy to .github/workflows/audit.yml. Set the repository variable EXACTREF_SOURCE to a path in
# your checkout, or to git+https://HOST/OWNER/exactref@COMMIT.
name: audit
on: [push, pull_request]
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false # Solutions can read the checkout.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$EXACTREF_SOURCE"
        env:
          EXACTREF_SOURCE: ${{ vars.EXACTREF_SOURCE || './vendor/exactref' }}
      - run: exactref check cases/race_to_settle.json --format github
      - run: exactref audit solutions --cases cases/race_to_settle.json --format github
