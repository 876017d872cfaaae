# Nearest centroid, optionally of sub-classes
name: centroid
subclasses: 1
