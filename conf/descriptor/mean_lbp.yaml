# LBP against the mean of the nine pixels
name: mean_lbp
pooling: hard
