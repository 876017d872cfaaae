# n_train images of each class train
name: per_class
n_train: 10
n_repeats: 5
draw: random
