"""Decides which checks apply, and runs them at once."""

import asyncio
from collections.abc import Callable

from assay.errors import InputError
from assay.models.config import load_config
from assay.reporting.tables.figures import counted
from assay.settings import Settings, load_settings
from assay_cli.doctor.backbone import check_broker, check_server
from assay_cli.doctor.findings import Finding, Status
from assay_cli.doctor.judges import check_judges, check_sandbox
from assay_cli.doctor.models import Choice, check_models
from assay_cli.doctor.storage import check_database, check_home


async def examine(choice: Choice, say: Callable[[str], None]) -> list[Finding]:
    try:
        settings = load_settings()
    except InputError as error:
        return [Finding("settings", "", Status.PROBLEM, str(error))]
    checks = []
    # A server's client stores nothing itself.
    if not settings.server:
        checks.append(asyncio.to_thread(check_home, settings.home))
        checks.append(asyncio.to_thread(check_sandbox))
    if not settings.server or settings.database_url:
        checks.append(asyncio.to_thread(check_database, settings.database))
    if "nats_url" in settings.model_fields_set:
        checks.append(check_broker(settings))
    if settings.server:
        checks.append(asyncio.to_thread(check_server, settings.server, settings))
    configured, others = await asyncio.gather(_check_configured(settings, choice, say), asyncio.gather(*checks))
    return [*configured, *others]


async def _check_configured(settings: Settings, choice: Choice, say: Callable[[str], None]) -> list[Finding]:
    try:
        config = load_config(settings.config)
    except InputError as error:
        return [Finding("configuration", "", Status.PROBLEM, str(error))]
    if config.tables or config.judges:
        holds = f"{counted(len(config.tables), 'model')} and {counted(len(config.judges), 'judge')}."
    else:
        holds = "No models or judges, which the built-in judges and provider/name do not need."
    if settings.server:
        holds += " Runs on ASSAY_SERVER use that server's configuration and keys, so run this there too."
    judges, models = await asyncio.gather(
        asyncio.to_thread(check_judges, config, choice.base_url),
        check_models(config, choice, say, shared=bool(settings.server)),
    )
    return [Finding("configuration", str(settings.config or "assay.toml"), Status.OK, holds), *models, *judges]
