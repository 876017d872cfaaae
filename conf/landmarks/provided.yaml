# 68 points from the dataset's files
name: provided
