# A random forest
name: forest
source: forest.py:forest
trees: 100
