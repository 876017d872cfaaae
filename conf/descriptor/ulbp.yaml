# Uniform LBP on a circle of any points and radius
name: ulbp
pooling: hard
points: 8
radius: 1
