# Local ternary pattern
name: ltp
pooling: hard
threshold: 5
radius: 1
uniform: false
