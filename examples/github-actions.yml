# Copy this to .github/workflows/ in your bot's repository. Set the repository variable TALKOVER_GIT_URL to
# where you keep talkover, and change the two lines that install and start the bot.
name: turn-taking
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  talkover:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - name: Install talkover and start the bot
        env:
          TALKOVER_GIT_URL: ${{ vars.TALKOVER_GIT_URL }}
        run: |
          pip install "talkover @ git+$TALKOVER_GIT_URL"
          pip install -r requirements.txt
          python bot.py --port 8765 &
          timeout 60 bash -c 'until echo > /dev/tcp/127.0.0.1/8765; do sleep 1; done' 2> /dev/null
      - name: Fetch the last run of main
        uses: actions/cache/restore@v4
        with:
          path: runs/main
          key: talkover-${{ github.run_id }}
          restore-keys: talkover-
      - name: Call it, and stop early if it is worse than main
        run: |
          baseline=()
          if [ -d runs/main ] && [ "$GITHUB_EVENT_NAME" = pull_request ]; then baseline=(--baseline runs/main); fi
          talkover run --agent twilio:ws://127.0.0.1:8765/ws --parallel 2 --location ci --out runs/new "${baseline[@]}"
      - name: Check the limits
        run: talkover check runs/new --require 'turn_taking>=0.9'
      - name: Show the report
        if: always()
        run: talkover report runs/new --format markdown --out "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: talkover-report
          path: runs/new
      - name: Make this run the baseline
        if: github.event_name == 'push'
        run: rm -rf runs/main && cp -r runs/new runs/main
      - uses: actions/cache/save@v4
        if: github.event_name == 'push'
        with:
          path: runs/main
          key: talkover-${{ github.run_id }}
