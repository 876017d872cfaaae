# Local tetra pattern
name: ltrp
pooling: hard
