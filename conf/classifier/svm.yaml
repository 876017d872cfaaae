# Support vector machine (SVM), each class against the rest, with an RBF or linear kernel
name: svm
kernel: rbf
gamma: auto
gamma_scale: 1
class_weight: null
C: 10
exact_up_to: auto
