"""`python -m fer_bench` is the `fer-bench` command."""

from fer_bench.cli.main import console

if __name__ == "__main__":
    console()
