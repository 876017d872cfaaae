# LBP of the Laplacian
name: laplacian_lbp
pooling: hard
