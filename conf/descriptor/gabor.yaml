# Magnitudes of a Gabor filter bank
name: gabor
frequency: 0.25
scales: 1
orientations: 8
