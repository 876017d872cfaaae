# Centre-symmetric LGC
name: cslgc
pooling: hard
