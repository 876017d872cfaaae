# Jiang et al. 2021: pose-free salient patches on RaFD
title: Non-frontal facial expression recognition based on salient facial patches
protocol: >-
  the landmarks (a 3D face fitted to YuNet's points, in place of the tree-structured detector), the twelve patches of a
  side view, the descriptors' sizes and the boosting's resampling. The three person-dependent folds must follow gaze; on
  a stand-in they are random. Ten folds of subjects are the paper's leave one subject out on its ten people. The text
  keeps none of the tables' values, only rankings.

data:
  rafd:
    dataset: rafd
    paper: 1,200 RaFD images of ten unnamed people, in eight expressions, three gazes and five poses; we take the first ten
    images: 1200
    only: dataset.subjects_per_class=10 protocol=by_attribute protocol.attribute=gaze
    stand_in: protocol=kfold protocol.n_splits=3

tables:
  - id: Table 2
    title: Each pose on its own, person-dependent
    run: &psfp data=rafd experiment=psfp_hog
    rows: &poses
      "90": dataset.poses=[90]
      "45": dataset.poses=[45]
      "0": dataset.poses=[0]
      "-45": dataset.poses=[-45]
      "-90": dataset.poses=[-90]
    columns: &descriptors
      HOG: descriptor=hog
      LBP: descriptor=ulbp
      Gabor: descriptor=gabor
    comment: >-
      In the paper HOG wins at most angles, LBP at 0 and -45, and -45 is the best pose. RaFD's gazes give each test
      image two near-copies in training. A set without them gains nothing from shared people: a test face's nearest
      neighbour is then often the same person with another expression.
  - id: Table 3
    title: Each pose on its own, person-independent
    run: data=rafd experiment=psfp_hog protocol=subject_kfold
    rows: *poses
    columns: *descriptors
    comment: In the paper Gabor wins at most angles, and 45 is the best pose.
  - id: Table 4
    title: All poses together
    run: *psfp
    rows: *descriptors
    comment: In the paper HOG wins, and the person-dependent figures are the higher.
  - id: Figs 5-6
    title: Patches of 16 and 32 pixels
    run: *psfp
    rows: *poses
    columns:
      HOG, 16: descriptor=hog
      HOG, 32: descriptor=hog crop.size=32
      LBP, 16: descriptor=ulbp
      LBP, 32: descriptor=ulbp crop.size=32
      Gabor, 16: descriptor=gabor
      Gabor, 32: descriptor=gabor crop.size=32
    plot: yaw
    comment: In the paper 32 usually wins.
  - id: Figs 7-8
    title: The size of the PCA, all poses together
    run: *psfp
    rows:
      "10": reducer.n_components=10
      "20": reducer.n_components=20
      "30": reducer.n_components=30
      "40": reducer.n_components=40
      "50": reducer.n_components=50
      "60": reducer.n_components=60
      "70": reducer.n_components=70
      "80": reducer.n_components=80
      "90": reducer.n_components=90
      "100": reducer.n_components=100
    columns: *descriptors
    plot: components
    comment: In the paper accuracy rises by 2 to 7 points and then settles.
  - id: Figs 9-10
    title: SFP against PSFP on frontal faces, with LBP, LDA and an SVM
    run: data=rafd dataset.poses=[0] descriptor=ulbp reducer=lda classifier=svm
    rows:
      SFP: crop=sfp
      PSFP: crop=psfp
    comment: In the paper PSFP wins.
  - id: Figs 11-12
    title: Patches against the whole face, with LBP
    run: data=rafd experiment=psfp_hog descriptor=ulbp
    rows: *poses
    columns:
      PSFP: ""
      whole face: crop=box
    plot: yaw
    comment: In the paper the patches are no worse.
  - id: Fig 13
    title: Networks on whole faces, all poses together
    networks: true
    run: data=rafd crop=box crop.size=[64,64] descriptor=pixels sample_folds=1
    rows:
      AlexNet: classifier=alexnet
      VGG: classifier=vgg
    unseen: protocol=subject_kfold protocol.n_splits=3
    protocol: both networks are narrowed and trained from scratch, on one split of two thirds to one.
    comment: In the paper AlexNet wins.
