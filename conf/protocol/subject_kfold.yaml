# Folds of whole subjects
name: subject_kfold
n_splits: 10
n_repeats: 1
