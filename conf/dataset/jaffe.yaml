# @package _global_
# JAFFE: 213 images of 10 people
dataset:
  name: jaffe

# Holder and Tapamo's values for this set.
preset:
  gltp: {threshold: 20}
  igltp: {threshold: 20}
  pca: {n_components: 64}
