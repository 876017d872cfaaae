# Your own images, listed in the CSV at dataset.root
name: manifest
