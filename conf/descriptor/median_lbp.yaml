# LBP against the median of the nine pixels
name: median_lbp
pooling: hard
