# A group can select options only of the groups above it, and the command line has the last word.
defaults:
  - _self_
  - landmarks: auto
  - crop: face
  - reducer: none
  - descriptor: igltp
  - classifier: svm
  - protocol: subject_kfold
  - dataset: demo
  - experiment: null
  - study: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
engine: auto          # or plain: an ordinary scikit-learn pipeline for each fold
tune: {}              # +tune.classifier.C=[1,10,100]
tune_splits: 5
tune_trials: null     # draw this many combinations; 20 if a range is tuned
sample_folds: null

n_jobs: -1
backend: threads      # or processes, for a descriptor of your own in pure Python
scheduler: null       # a Dask scheduler's address
cache: true
progress: true
overwrite: false      # replace another experiment's results in hydra.run.dir
job_pages: false      # draw report.html for each job of a sweep; `fer-bench report` does it afterwards
calibrate: true       # `train` tests on held-out people too, and fits the probabilities of `predict`
sheet_tiles: 60       # images on the contact sheet of `check`

# Keys that every option of a group has.
dataset:
  root: null
  rename: null        # [0:anger,1:disgust]
  classes: all
  poses: null
  gaze: null
  subjects: null
  splits: null
  exclude: null
  subjects_per_class: null
  images_per_subject: null
  limit: null
  skip_unreadable: false
  cropped: auto
  template: null
  shown_as: null      # the name in results; by default that of the option
landmarks:
  sidecars: true
  min_score: 0.6
  refine: false
descriptor:
  grid: null
  normalize: none
  mirror: false
  illumination: none
  scale: 1

augment:
  copies: 0
  flip: false
  shift: 0.04
  rotate: 3
  zoom: 0.04
corruption:
  kind: none          # noise, blur, lighting or occlusion, on test images only
  level: 0.5

# Datasets and experiments put values for one option here, as preset.OPTION.KEY, and the option reads
# them. Written straight into a group's node, they would leak into its other options.
preset: {}

hydra:
  output_subdir: null
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  job:
    name: fer-bench
    chdir: false
  callbacks:
    sweep:
      _target_: fer_bench.config.sweep_callback.SweepCallback
