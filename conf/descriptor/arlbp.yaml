# Asymmetric-region LBP, (2m+1) wide and (2n+1) high
name: arlbp
pooling: hard
m: 2
n: 2
