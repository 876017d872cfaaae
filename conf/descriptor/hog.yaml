# Histograms of oriented gradients, with L2-Hys blocks
name: hog
cell: 8
block: 2
orientations: 9
signed: false
