# Folds from a CSV, such as another run's predictions.csv
name: from_file
path: null
