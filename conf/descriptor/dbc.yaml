# Directional binary code
name: dbc
pooling: hard
