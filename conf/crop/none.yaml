# The whole image
name: none
size: null
