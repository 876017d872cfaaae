# LGC on 5x5 pixels
name: lgc_fn
pooling: hard
