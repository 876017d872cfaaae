# @package _global_
# Maheswari et al.: a CNN on LDSMP code maps (deep extra)
defaults:
  - override /crop: face
  - override /reducer: none
  - override /descriptor: ldsmp
  - override /classifier: cnn

preset:
  face: {size: [64, 64]}
