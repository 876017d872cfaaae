# @package _global_
# A small CNN on code maps; selects descriptor=ldsmp (deep extra)
defaults:
  - override /descriptor: ldsmp

classifier:
  name: cnn
  epochs: 40
  batch_size: 32
  learning_rate: 0.001
  width: 32
  size: 64
  device: auto
