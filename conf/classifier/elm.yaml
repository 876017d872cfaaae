# Extreme learning machine
name: elm
hidden: 1000
alpha: auto
