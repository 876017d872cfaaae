# Sign maximum edge position octal pattern
name: smepop
pooling: hard
