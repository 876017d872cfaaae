"""Reducers and classifiers, as scikit-learn estimators."""
