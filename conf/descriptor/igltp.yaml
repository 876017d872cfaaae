# @package _global_
# Improved GLTP, the whole method: Scharr GLTP on facial components, then PCA
defaults:
  - override /crop: components
  - override /reducer: pca

descriptor:
  name: igltp
  pooling: hard
  threshold: ${oc.select:preset.igltp.threshold,10}
  kernel: scharr
  magnitude: raw
