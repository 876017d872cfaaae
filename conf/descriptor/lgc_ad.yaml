# LGC-FN with the vertical pairs
name: lgc_ad
pooling: hard
