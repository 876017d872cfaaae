# Your own images, a folder for each class
name: folder
subject_pattern: null
