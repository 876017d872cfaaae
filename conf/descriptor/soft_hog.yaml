# Signed gradient orientations in Gaussian cells, without blocks
name: soft_hog
orientations: 18
