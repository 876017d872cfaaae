# FER2013, as folders or CSV; it has no subjects
name: fer2013
cropped: true
