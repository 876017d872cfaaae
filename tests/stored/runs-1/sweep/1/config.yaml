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
  name: face
  size:
  - 147
  - 108
  width: 1.7
  above: 0.6
  below: 1.7
  align: eyes
descriptor:
  grid:
  - 1
  - 2
  normalize: none
  mirror: false
  illumination: none
  scale: 1
  name: hog
  cell: 8
  block: 2
  orientations: 9
  signed: false
reducer:
  name: none
classifier:
  name: svm
  kernel: rbf
  gamma: auto
  gamma_scale: 1
  class_weight: null
  C: 10
protocol:
  name: subject_kfold
  n_splits: 3
  n_repeats: 1
augment:
  copies: 0
  flip: false
  shift: 0.04
  rotate: 3
  zoom: 0.04
corruption:
  kind: none
  level: 0.5
tune: {}
tune_splits: 5
sample_folds: null
seed: 0
engine: auto
