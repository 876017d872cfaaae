# p subjects tested: all combinations, or a seeded sample
name: leave_p_out
p: 2
max_folds: 200
