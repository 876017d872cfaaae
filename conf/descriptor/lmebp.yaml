# Local maximum edge binary pattern
name: lmebp
pooling: hard
