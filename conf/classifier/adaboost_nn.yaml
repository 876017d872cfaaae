# AdaBoost.M1 on the nearest neighbour
name: adaboost_nn
rounds: 100
