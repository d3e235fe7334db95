"""The headings under which commands and options are listed."""

# Each command or group, with its module in `assay_cli.commands`.
COMMANDS = {
    "Start here": {
        "demo": "evaluate",
        "run": "evaluate",
        "report": "results",
        "view": "view",
        "answers": "answers",
        "doctor": "doctor",
    },
    "Prepare items": {"items": "items", "benchmarks": "benchmarks", "author": "authoring"},
    "Manage runs": {"runs": "runs", "status": "runs", "cancel": "runs", "export": "answers"},
    "Compare models": {
        "compare": "comparisons",
        "gate": "comparisons",
        "leaderboard": "comparisons",
        "board": "boards",
        "failures": "failures",
        "profile": "profiles",
        "portfolio": "profiles",
    },
    "Judge replies and correct verdicts": {
        "judge": "evaluate",
        "rejudge": "evaluate",
        "promote": "gradings",
        "swap": "gradings",
        "override": "overrides",
        "review-key": "overrides",
        "revisions": "overrides",
    },
    "Check how far the scores can be trusted": {
        "audit": "audit",
        "probe": "probes",
        "spot-check": "probes",
        "sample": "audit",
        "label": "audit",
        "replay": "replay",
        "item-health": "item_health",
    },
    "Share and keep results": {
        "share": "access",
        "watch": "subscriptions",
        "subscriptions": "subscriptions",
        "archive": "upkeep",
        "restore": "upkeep",
        "delete": "upkeep",
    },
    "Operate a shared server": {
        "up": "backbone",
        "serve": "backbone",
        "token": "access",
        "set-aside": "set_aside",
        "republish": "subscriptions",
        "nats-login": "access",
        "nats-users": "set_aside",
        "nats-consumers": "set_aside",
    },
}

_READING = {
    "Reading files": "--column --unknown-columns --sheet --rows-key --type --match --key-form --list-keys "
    "--option-seed --read-flagged"
}
_ITEMS = _READING | {"Benchmarks (bench:NAME)": "--data --split --subject"}
_LABELS = {"Labelling the run": "--suite --meta"}
_CONNECTION = {"Reaching the model": "--base-url --api-key-env --api --concurrency"}
_FILTERS = {
    "Filters": "--model --item --theme --type --outcome --decided-by --format-ok --tag --confidence --right --disputed"
}

# A command's other options come first, under "Options".
OPTIONS = {
    "run": {
        "Asking": "--system-prompt --max-tokens --temperature --repeats --examples --shots --prompts --shuffle "
        "--tools --api --concurrency --reuse --fresh",
        "Judging": "--policy --judge-base-url --judge-api",
        **_ITEMS,
        "Sampling, to make fewer calls": "--adaptive --precision --decide --baseline --margin --strategy --seed",
        "Episodes (tasks of several steps)": "--user-model --episode-steps --episode-tokens --episode-budget",
        **_LABELS,
    },
    "judge": _CONNECTION | _ITEMS | _LABELS,
    "rejudge": _CONNECTION,
    "probe": _CONNECTION | _READING,
    "spot-check": _CONNECTION,
    "author": {"Filtering the items": "--judge --judge-base-url --judge-api"} | _CONNECTION,
    "items show": _ITEMS,
    "items check": _ITEMS,
    "answers": _FILTERS,
    "export": _FILTERS,
    "watch": {"Filters": "--run --model --theme --type --all-gradings"},
    "gate": {
        "Thresholds": "--min-score --min-accuracy --min-model --min-theme --min-type --min-coverage",
        "Regressions": "--baseline --baseline-grading --pair --margin",
    },
}
