# Synthetic drawn faces; needs no download
name: demo
classes: seven
cropped: false
n_subjects: 20
takes: 2
seed: 0
