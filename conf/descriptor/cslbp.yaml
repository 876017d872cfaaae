# Centre-symmetric LBP
name: cslbp
pooling: hard
threshold: 2.55
