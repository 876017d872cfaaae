# Magnitude maximum edge position octal pattern
name: mmepop
pooling: hard
