"""Shared types, errors, image reading, downloads and the cache."""
