"""Starting a run in its store, or making sure that the stored one is the same."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from tipover.core.errors import RunError
from tipover.core.events import log
from tipover.core.hashing import stable_hash
from tipover.core.meter import Meter
from tipover.core.options import build, fixed_options, flag
from tipover.core.records import Seed, Skipped
from tipover.core.words import has_words
from tipover.data.table import Table
from tipover.engine.options import DEFAULT_BUDGET
from tipover.engine.plan import Plan
from tipover.engine.recheck import changed_answers, shows_its_weights
from tipover.engine.results import Case, Chunk
from tipover.engine.store import FORMAT_VERSION, Rows, Store
from tipover.features.scan.options import SCAN_OPTIONS
from tipover.features.scan.planning import preset_of
from tipover.features.scan.stored_relations import describe_relations
from tipover.runtime import plugins


def begin_or_resume(store: Store, table: Table, plan: Plan, options: Mapping[str, object], meter: Meter) -> None:
    """A folder in which nothing was tested holds nothing to lose, so a mended command may take it over."""
    settings, classifier = _settings(plan, options), plan.classifier
    identity = {"data": table.fingerprint, "model": classifier.fingerprint(), "settings": settings}
    tested = bool(store.operators_with_variants())
    differences = _differences(store, identity, table, plan) if store.get("identity") else []
    if not differences and (tested or store.count(Rows.WAITING)):
        changed, asked = changed_answers(store, classifier, meter)
        if changed:
            differences = [
                f"the model ({classifier.name}) has changed, as it now gives other answers to {changed} of {asked} "
                "stored texts"
            ]
    if not tested and (differences or not store.count(Rows.WAITING)):
        store.begin(
            _cases(table, plan.run_seed), identity=identity, about=_about(table, plan, settings), spent=meter.spent
        )
    elif len(differences) == 1 and (earlier := _operators_of_an_earlier_release(store, settings)):
        raise RunError(
            "This folder holds a run from a release in which the same options stood for other operators. Choose "
            f"another --out to scan with today's, or resume it by naming its own: {earlier}"
        )
    elif differences:
        raise RunError(
            f"This folder holds another run: {'; '.join(differences)}. Undo that to resume it, or choose another --out."
        )
    else:
        if store.format_version < FORMAT_VERSION:
            store.migrate(len(plan.passes), search_again=not shows_its_weights(classifier))
        store.put(about=store.get("about") | {"relation_of": _relation_of(plan)})
        # The other model of a comparison may have been replaced.
        paired = (case for case in store.cases(Rows.UNPAIRED) if case.seed.row not in plan.unpaired)
        store.save(Chunk([replace(case, skipped=None) for case in paired]))
        log.info("Resuming: %d seeds were searched before.", store.count(Rows.SEARCHED))


def has_same_options(store: Store, table: Table, options: Mapping[str, object]) -> bool:
    """All that can be told without the model."""
    stored, now = store.get("identity"), _typed_settings(options)
    now["budget"] = now["budget"] or DEFAULT_BUDGET * preset_of(options).searches or None
    return bool(stored) and stored["data"] == table.fingerprint and now.items() <= stored["settings"].items()


def _typed_settings(options: Mapping[str, object]) -> dict[str, Any]:
    settings = fixed_options(*(build(group, options) for group in SCAN_OPTIONS.values()))
    for name in ("explainer", "operator", "check", "language_pack"):
        given = settings[name]
        settings[name] = list(map(plugins.resolve, given)) if isinstance(given, tuple) else plugins.resolve(given)
    return dict(json.loads(json.dumps(settings, default=plugins.identity)))


def _settings(plan: Plan, options: Mapping[str, object]) -> dict[str, Any]:
    settings = _typed_settings(options)
    # What was in force, not what was typed: a later release may have other defaults.
    settings |= {"budget": plan.budget, "operators": [operator.name for operator in plan.operators]}
    settings["trusted"] = [f"{name} ({own.expect})" for name, own in plan.relations.items() if own.skips_gate]
    return settings | {"thorough": plan.thorough}


def _differences(store: Store, identity: dict[str, Any], table: Table, plan: Plan) -> list[str]:
    stored, about, now = store.get("identity"), store.get("about"), identity["settings"]
    stored["settings"] = {"trusted": [], "language_pack": [], "from_label": [], "to_label": []} | stored["settings"]
    changed = [name for name, value in stored["settings"].items() if now.get(name, value) != value]
    if "operator" in changed and _runs_the_same(stored["settings"], now):
        changed.remove("operator")
    # These follow from other settings, and are named only where nothing else shows the change.
    derived = {"operators": flag("operator"), "trusted": "what skips the gate", "thorough": "compare --thorough"}
    changed = [name for name in changed if name not in derived] or changed[:1]
    flags = {name: derived.get(name) or flag(name) for name in changed}
    differences = [f"{flags[n]} was {_shown(stored['settings'][n])} and is {_shown(now[n])}" for n in changed]
    if stored["model"] != identity["model"]:
        differences.insert(0, _other("model", about["models"]["classifier"]["name"], plan.classifier.name))
    if stored["data"] != identity["data"] and not {"limit", "seed", "text", "label"} & set(changed):
        differences.insert(0, _other("data", about["data"]["name"], table.name))
    return differences


def _runs_the_same(stored: Mapping[str, Any], now: Mapping[str, Any]) -> bool:
    """Whether two values of --operator come to the same. The user's own operators are stored as name@digest."""
    own = [[choice for choice in settings["operator"] if "@" in choice] for settings in (stored, now)]
    return stored["operators"] == now["operators"] and own[0] == own[1]


def _operators_of_an_earlier_release(store: Store, now: Mapping[str, Any]) -> str:
    """The flags that name a run's operators, if nothing but what "default" or a relation holds has changed."""
    stored = store.get("identity")["settings"]
    if [name for name, value in stored.items() if now.get(name, value) != value] != ["operators"]:
        return ""
    return " ".join(f"{flag('operator')} {name}" for name in stored["operators"])


def _other(kind: str, before: str, now: str) -> str:
    return f"the {kind} ({now}) has changed" if before == now else f"the {kind} was {before} and is {now}"


def _shown(value: object) -> str:
    return "unset" if value in (None, []) else ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _cases(table: Table, run_seed: int) -> Iterator[tuple[str, Case]]:
    """Shuffled, so that a scan that is cut short has a fair sample of a file that is sorted by label."""
    for row in table.rows():
        if isinstance(row, Skipped):
            case = Case(Seed(row.row, ""), skipped=row.reason)
        else:
            case = Case(row, language=table.language_of(row.row), skipped=None if has_words(row.text) else "no_words")
        yield stable_hash(run_seed, row.row), case


def _relation_of(plan: Plan) -> dict[str, str]:
    return {operator: relation.name for operator, relation in plan.relations.items()}


def _about(table: Table, plan: Plan, settings: dict[str, Any]) -> dict[str, object]:
    helpers = {name.removesuffix("_model"): value for name, value in settings.items() if name.endswith("_model")}
    if any(operator.uses_llm for operator in plan.operators):
        helpers["llm"] = settings["llm"]
    return {
        "data": {"name": table.name, "total_rows": table.total, "description": table.description},
        "models": {"classifier": plan.classifier.describe(), **helpers},
        "settings": settings,
        "operators": settings["operators"],
        "relation_of": _relation_of(plan),
        "superficial": [operator.name for operator in plan.operators if operator.superficial],
        "passes": len(plan.passes),
        "relations": describe_relations(plan.relations.values()),
        "version": version("tipover"),
    }
