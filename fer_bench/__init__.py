"""An experiment runner for facial expression recognition. The Python API is `fer_bench.api`."""

__version__ = "0.1.0"
