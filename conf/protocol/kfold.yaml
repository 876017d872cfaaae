# Random folds of images: subjects overlap
name: kfold
n_splits: 10
n_repeats: 1
