# Local gradient coding
name: lgc
pooling: hard
