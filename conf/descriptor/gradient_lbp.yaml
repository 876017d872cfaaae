# LBP of the gradient magnitude
name: gradient_lbp
pooling: hard
