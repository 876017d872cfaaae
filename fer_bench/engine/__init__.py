"""Runs experiments: extraction, folds, tuning, retrieval and trained models."""
