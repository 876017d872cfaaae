# Directional local extrema pattern
name: dlep
pooling: hard
