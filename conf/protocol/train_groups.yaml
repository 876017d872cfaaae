# p of ten groups train, as in Yang et al.
name: train_groups
p: 9
n_groups: 10
n_repeats: 5
groups: subjects
