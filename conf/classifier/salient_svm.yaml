# @package _global_
# Happy and Routray's pairwise SVMs on salient patches; selects crop=sfp descriptor=lbp
defaults:
  - override /crop: sfp
  - override /descriptor: lbp

classifier:
  name: salient_svm
  patches: 4
  variance: 0.95
  n_splits: 10
  C: 1
