# Maheswari et al.: LDSMP for retrieval on Corel, and with a CNN on JAFFE
title: Facial expression analysis using local directional stigma mean patterns and convolutional neural networks
protocol: >-
  the distance (d1 on raw counts), the list lengths, every baseline's definition, and all of the CNN: its layers,
  training and split.

data:
  corel:
    dataset: corel
    paper: Corel-10K, 10,000 images in 100 classes
    images: 10000
  jaffe:
    dataset: jaffe
    paper: all 213 images of JAFFE
    images: 213

tables:
  - id: Table 1
    title: Retrieval on Corel (with the curves of Fig 8)
    kind: retrieval
    run: data=corel descriptor.grid=[1,1] protocol=retrieval protocol.include_query=true
    rows:
      LBP: descriptor=lbp
      CSLBP: descriptor=cslbp
      UCLBP: descriptor=ulbp
      LTP: descriptor=ltp
      LMEBP: descriptor=lmebp
      DLEP: descriptor=dlep
      DBC: descriptor=dbc
      LTrP: descriptor=ltrp
      SMEPOP: descriptor=smepop
      MMEPOP: descriptor=mmepop
      LDSMP: descriptor=ldsmp
      LDSMP, dynamic: descriptor=ldsmp descriptor.thresholds=dynamic
      LAID: descriptor=laid
    columns:
      precision at 10: metric=precision_at.10
      recall at 100: metric=recall_at.100
      retrieval rate: metric=none
    unseen: protocol.include_query=false
    unseen_name: query left out
    published:
      LBP: [37.19, 14.97, 45.05]
      CSLBP: [26.45, 10.15, 34.72]
      UCLBP: [27.46, 10.18, 41.56]
      LTP: [40.8, 16.35, 48.17]
      LMEBP: [40.25, 15.47, 46.07]
      DLEP: [40, 15.74, 42.71]
      DBC: [42.86, 18.59, 45.54]
      LTrP: [40.1, 16.54, 45.41]
      SMEPOP: [45.72, 17.94, 46.75]
      MMEPOP: [48.19, 19.22, 48.65]
      LDSMP: [52.54, 21.25, 53.25]
    protocol: the query is its own first hit, and the first two columns are read as precision at 10 and recall at 100.
    comment: >-
      The third column cannot be computed: it is defined as a mean recall, yet exceeds the precision in every row.
      Ten classes are far easier than a hundred, so on Corel-1K only the ranking can be compared, and there LDSMP's lead
      does not appear.
  - id: Fig 9
    title: Retrieval on Corel by the CNN's embedding
    kind: retrieval
    networks: true
    run: data=corel descriptor=ldsmp classifier=cnn crop.size=[64,64] protocol=retrieval protocol.include_query=true
    rows: &embedding
      LDSMP and CNN: ""
    columns: &rates
      precision at 10: metric=precision_at.10
      recall at 20: metric=recall_at.20
    unseen: protocol.include_query=false protocol.n_splits=2
    unseen_name: query left out
    comment: Under the paper's protocol the network has been trained on the labels of the very images that it retrieves.
  - id: Table 2
    title: Confusion in retrieval on JAFFE
    kind: confusion
    run: data=jaffe descriptor=ldsmp protocol=kfold classifier=knn classifier.metric=chi2
    unseen: protocol=person_independent
    published:
      neutral: [17, 0, 0, 1, 0, 0, 0]
      happiness: [0, 16, 0, 0, 2, 0, 0]
      surprise: [0, 0, 16, 0, 0, 0, 2]
      sadness: [2, 0, 0, 15, 0, 1, 0]
      anger: [0, 0, 1, 0, 16, 1, 0]
      fear: [1, 0, 0, 1, 0, 16, 0]
      disgust: [0, 2, 0, 0, 0, 1, 15]
    protocol: a query takes the class of its nearest image outside its own random tenth, by chi-square distance.
    comment: The published diagonal is 88.1% (derived).
  - id: Table 3
    title: The CNN's confusion on JAFFE
    kind: confusion
    networks: true
    run: &cnn data=jaffe experiment=ldsmp_cnn protocol=kfold
    published:
      neutral: [100, 0, 0, 0, 0, 0, 0]
      happiness: [0, 100, 0, 0, 0, 0, 0]
      surprise: [0, 0, 100, 0, 0, 0, 0]
      sadness: [2, 0, 0, 98, 0, 0, 0]
      anger: [0, 0, 1, 0, 99, 0, 0]
      fear: [0, 0, 0, 2, 0, 98, 0]
      disgust: [0, 0, 0, 0, 0, 0, 100]
    protocol: &split the paper names no split, so we use ten random folds.
    comment: &count The paper counts 100 images a class, but JAFFE has about 30, so its test images may have been trained on.
  - id: Table 4
    title: The CNN's rate for each class of JAFFE
    networks: true
    run: *cnn
    rows:
      neutral: metric=recall.neutral
      happiness: metric=recall.happiness
      surprise: metric=recall.surprise
      sadness: metric=recall.sadness
      anger: metric=recall.anger
      fear: metric=recall.fear
      disgust: metric=recall.disgust
    published: {neutral: [100], happiness: [100], surprise: [100], sadness: [98], anger: [99], fear: [98], disgust: [100]}
    protocol: *split
    comment: *count
  - id: Fig 10
    title: Retrieval on JAFFE by the CNN's embedding
    kind: retrieval
    networks: true
    run: data=jaffe experiment=ldsmp_cnn protocol=retrieval protocol.include_query=true
    rows: *embedding
    columns: *rates
    unseen: protocol.include_query=false
