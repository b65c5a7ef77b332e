"""The presets, by name."""

from collections.abc import Mapping
from typing import Any

from tipover.relations.paper import PaperPreset
from tipover.relations.preset import Preset as Preset

PRESETS: dict[str, Preset] = {preset.name: preset for preset in (Preset(), PaperPreset())}


def stored_preset(about: Mapping[str, Any]) -> Preset:
    """The one that a run was made with."""
    return PRESETS[about.get("settings", {}).get("preset", Preset.name)]
