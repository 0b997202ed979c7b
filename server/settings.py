"""The server's settings, defined once. A client sends them as initialization options or as configuration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from seqassist.engine.completion import DISPLAY_COST_BY_EAGERNESS
from seqassist.engine.errors import SeqassistError
from seqassist.engine.options import MAX_THREAD_COUNT, Device, TaskName
from seqassist.engine.runtime import check_device
from seqassist.engine.storage import group_directories_by_task

SECTION = "seqassist"

FeatureSwitch = bool | Mapping[str, bool]  # for all languages, or by language with "*" for the others


class ModelOptions(NamedTuple):
    """The positional arguments of a `Completer` or a `Translator`."""

    directory: Path | None
    thread_count: int
    device: str


class _SettingRule(NamedTuple):
    """The valid values of a setting: as text for an error message, as a predicate, and as JSON Schema."""

    expected: str
    is_valid: Callable[[Any], bool]
    schema: dict[str, Any]


def _define_setting(default: Any, expected: str, is_valid: Callable[[Any], bool], **schema: Any) -> Any:
    return field(default=default, metadata={"rule": _SettingRule(expected, is_valid, {"default": default, **schema})})


def _define_choice(default: str, choices: list[str]) -> Any:
    return _define_setting(default, " or ".join(choices), choices.__contains__, type="string", enum=choices)


def _is_switch(value: Any) -> bool:
    return all(isinstance(flag, bool) for flag in (value.values() if isinstance(value, dict) else [value]))


def _define_switch() -> Any:
    return _define_setting(True, "true, false, or a map from languages to those", _is_switch, type="boolean")


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def is_enabled(switch: FeatureSwitch, language: str) -> bool:
    """Return whether `switch` enables its feature for `language`."""
    return switch if isinstance(switch, bool) else switch.get(language, switch.get("*", True))


def _is_enabled_for_any_language(switch: FeatureSwitch) -> bool:
    return switch if isinstance(switch, bool) else is_enabled(switch, "*") or any(switch.values())


_MODELS_RULE = _SettingRule(
    "a list of model directories", _is_string_list, {"default": [], "type": "array", "items": {"type": "string"}}
)


@dataclass(frozen=True)
class Settings:
    """The validated settings. The field names are the public names that `docs/settings.md` describes."""

    completion: FeatureSwitch = _define_switch()  # noqa: RUF009
    eagerness: str = _define_choice("normal", list(DISPLAY_COST_BY_EAGERNESS))
    workspace: bool = _define_setting(True, "true or false", lambda value: isinstance(value, bool), type="boolean")
    hover: FeatureSwitch = _define_switch()  # noqa: RUF009
    # The client sends a list, which is stored by task.
    models: Mapping[str, Path] = field(default_factory=dict, metadata={"rule": _MODELS_RULE})
    device: str = _define_choice(Device.cpu.value, [device.value for device in Device])
    threads: int = _define_setting(
        0,
        f"a number from 0 to {MAX_THREAD_COUNT}",
        lambda value: type(value) is int and 0 <= value <= MAX_THREAD_COUNT,
        type="integer",
        minimum=0,
        maximum=MAX_THREAD_COUNT,
    )

    def get_model_options(self, task: TaskName) -> ModelOptions | None:
        """Return the arguments for loading the model of `task`, or None if its feature is off for every language."""
        if not _is_enabled_for_any_language(self.completion if task is TaskName.completion else self.hover):
            return None
        return ModelOptions(self.models.get(task), self.threads, self.device)


class SettingRefusal(NamedTuple):
    """A setting that was not applied, and the message for the user."""

    setting: str
    message: str


class SettingsUpdate(NamedTuple):
    """The result of `parse_settings`."""

    settings: Settings
    refusals: list[SettingRefusal]


_RULES: dict[str, _SettingRule] = {setting.name: setting.metadata["rule"] for setting in fields(Settings)}


def _extract_values(payload: Any) -> dict[str, Any]:
    """Return this server's keys from `payload`, which can also hold the sections of other servers."""
    if not isinstance(payload, dict):
        return {}
    values = payload.get(SECTION)
    if not isinstance(values, dict):
        values = {
            key: value
            for key, value in payload.items()
            if "." not in key and (not isinstance(value, dict) or get_close_matches(key, _RULES, cutoff=0.8))
        }
    values = values | {key: value for key, value in payload.items() if key.startswith(f"{SECTION}.")}
    return {key.removeprefix(f"{SECTION}."): value for key, value in values.items() if value is not None}


def _validate_value(name: str, value: Any) -> Any:
    """Return `value` as `Settings` stores it, or raise `SeqassistError` with the cause and the remedy."""
    rule = _RULES[name]
    if not rule.is_valid(value):
        raise SeqassistError(f"must be {rule.expected}")
    try:
        if name == "models":
            return group_directories_by_task(value)
        if name == "device":
            check_device(value)
    except SeqassistError as error:
        remedy = "Correct or remove that entry" if name == "models" else 'Set it to "cpu"'
        raise SeqassistError(f"is not applied: {error}. {remedy}") from None
    return value


def parse_settings(payload: Any, defaults: Settings, current: Settings) -> SettingsUpdate:
    """Apply a client's `payload` on top of `defaults`, refusing each invalid setting separately.

    A refused setting keeps its `current` value, except that a refused switch is off, since it can be an opt-out.
    A `payload` with no valid setting leaves the other `current` values unchanged.
    """
    valid_values = {}
    fallback_values: dict[str, Any] = {}
    refusals = []
    for name, value in _extract_values(payload).items():
        if name not in _RULES:
            names = " or ".join(get_close_matches(name, _RULES, n=1) or _RULES)
            message = f"the setting {SECTION}.{name} is unknown: remove it, or use {names}"
            refusals.append(SettingRefusal(name, message))
            continue
        try:
            valid_values[name] = _validate_value(name, value)
        except SeqassistError as error:
            is_switch = _RULES[name].schema["default"] is True
            fallback_values[name] = False if is_switch else getattr(current, name)
            effect = ". It is off until corrected" if is_switch else ""
            refusals.append(SettingRefusal(name, f"the setting {SECTION}.{name} {error}{effect}"))
    return SettingsUpdate(replace(defaults if valid_values else current, **valid_values, **fallback_values), refusals)


def get_settings_schema() -> dict[str, dict[str, Any]]:
    """Return the JSON Schema of each setting. Tests compare the extension's manifest and the docs with it."""
    return {name: rule.schema for name, rule in _RULES.items()}
