"""Metrics, tables, figures and pages, all derived from predictions."""
