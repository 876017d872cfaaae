dataset:
  root: null
  classes:
  - anger
  - happiness
  - surprise
  poses: null
  gaze: null
  subjects: null
  exclude: null
  subjects_per_class: null
  images_per_subject: null
  limit: null
  skip_unreadable: false
  cropped: false
  template: null
  name: demo
  n_subjects: 5
  takes: 1
  seed: 0
landmarks:
  sidecars: true
  min_score: 0.6
  refine: false
  name: auto
crop:
  name: components
  size:
  - 75
  - 120
  count: 4
descriptor:
  grid:
  - 1
  - 2
  normalize: none
  mirror: false
  illumination: none
  scale: 1
  name: igltp
  pooling: hard
  threshold: 10
  kernel: scharr
  magnitude: raw
reducer:
  name: pca
  n_components: 256
  cap: true
classifier:
  name: svm
  kernel: rbf
  gamma: auto
  gamma_scale: 1
  class_weight: null
  C: 10
protocol:
  name: person_independent
augment:
  copies: 0
  flip: false
  shift: 0.04
  rotate: 3
  zoom: 0.04
corruption:
  kind: none
  level: 0.5
tune:
  classifier:
    C:
    - 1
    - 10
tune_splits: 5
sample_folds: null
seed: 0
engine: auto
