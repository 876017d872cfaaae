"""Landmarks, head pose and crops."""
