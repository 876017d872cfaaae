# Features selected by boosted stumps
name: adaboost
n_components: 200
