# LBP of both Sobel responses
name: sobel_lbp
pooling: hard
