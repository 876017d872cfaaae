# Shrinkage LDA
name: lda
shrinkage: 0.5
