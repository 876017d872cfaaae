# The set's own split, or a share of the subjects
name: holdout
test_size: null
tested: test
by: subject
n_repeats: 1
