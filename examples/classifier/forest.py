from sklearn.ensemble import RandomForestClassifier


def forest(trees=100):
    return RandomForestClassifier(trees, class_weight="balanced")
