"""`list`: the options of each group, read from the first comment of their files."""

from pathlib import Path

from fer_bench.cli.arguments import Parser
from fer_bench.core.errors import unknown
from fer_bench.core.folders import conf_folder

GROUPS = (
    "dataset",
    "landmarks",
    "crop",
    "descriptor",
    "reducer",
    "classifier",
    "protocol",
    "experiment",
    "study",
    "paper",
)


def options(group: str, extra_folder: Path | None = None) -> dict[str, str]:
    """Each option's name and description."""
    found = {}
    for folder in filter(None, (conf_folder(), extra_folder)):
        for path in sorted((folder / group).glob("*.yaml")):
            lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
            comments = (line[1:].strip() for line in lines if line.startswith("#") and "@package" not in line)
            found[path.stem] = next(comments, "")
    return found


def list_verb(arguments: list[str]) -> None:
    parser = Parser("list")
    parser.add_argument("group", nargs="?", help=", ".join(GROUPS))
    parser.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="also list the options in this folder")
    given = parser.parse_args(arguments)
    if given.group and given.group not in GROUPS:
        raise unknown("group", given.group, GROUPS)
    for group in [given.group] if given.group else GROUPS:
        print(group)
        for name, text in options(group, given.config_dir).items():
            print(f"  {name:<20}{text}")
