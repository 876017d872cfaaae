# LTP with each pixel's median difference as its threshold
name: laid
pooling: hard
