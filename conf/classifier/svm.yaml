# One-against-rest SVM, RBF or linear
name: svm
kernel: rbf
gamma: auto
gamma_scale: 1
class_weight: null
C: 10
