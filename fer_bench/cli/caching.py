"""`cache`: its size, and clearing it."""

from fer_bench.cli.arguments import Parser
from fer_bench.core.cache import Cache
from fer_bench.core.limits import GB


def cache_verb(arguments: list[str]) -> None:
    parser = Parser("cache")
    parser.add_argument("action", nargs="?", choices=["clear"])
    cache = Cache()
    if parser.parse_args(arguments).action:
        cache.clear()
    entries, size = cache.usage()
    print(f"{cache.folder}: {entries} entries, {size / 1e6:.1f} MB of at most {cache.limit / GB:g} GB")
