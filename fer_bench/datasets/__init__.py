"""Readers that turn a folder into a table of samples."""
