# k nearest neighbours: euclidean, chi2 or l1
name: knn
k: 1
metric: euclidean
