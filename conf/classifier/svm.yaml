# One-against-rest SVM, RBF or linear
name: svm
kernel: rbf
gamma: auto
gamma_scale: 0.25
class_weight: null
C: 100
