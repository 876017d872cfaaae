# Local directional pattern
name: ldp
pooling: hard
