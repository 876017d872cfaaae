# LGC without the vertical pairs
name: lgc_hd
pooling: hard
