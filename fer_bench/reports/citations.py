"""The BibTeX entries that a run's methods and data call for."""

from functools import cache
from typing import Any

import yaml

from fer_bench.core.folders import conf_folder


@cache
def _references() -> dict[str, dict[str, Any]]:
    return yaml.safe_load((conf_folder() / "references.yaml").read_text(encoding="utf-8"))


def bibtex(config: dict[str, Any]) -> str:
    groups = ("dataset", "crop", "descriptor", "reducer", "classifier")
    used = {f"{group}={config[group].get('name')}" for group in groups}
    used |= {f"dataset={config['protocol'].get('test_dataset')}", "always"}
    parts = config["descriptor"].get("parts", []) if config["descriptor"].get("name") == "joined" else []
    used |= {f"descriptor={part if isinstance(part, str) else part.get('name')}" for part in parts}
    entries = []
    for key, reference in _references().items():
        if used & set(reference["for"]):
            fields = [f"  {name} = {{{value}}}" for name, value in reference.items() if name not in ("for", "type")]
            entries.append(f"@{reference['type']}{{{key},\n" + ",\n".join(fields) + "\n}")
    return "\n\n".join(entries)
